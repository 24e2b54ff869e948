package io.espalier.cli;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.kit.BadInputException;
import io.espalier.kit.report.Timeline;
import io.espalier.launch.local.ClusterPlan.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The espalier command. */
@Command(
        name = "espalier",
        description = "Model-checked synchronisation for the daemons of a parallel job.",
        versionProvider = Version.class,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:It holds, or it worked.",
            "1:A guarantee was violated, or the request cannot be met.",
            "2:Bad input.",
            "3:No verdict."
        })
public final class Main {
    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @CommandLine.Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private static final List<Class<?>> SUBCOMMANDS = List.of(
            RunCommand.class,
            ServeCommand.class,
            PrepareCommand.class,
            ClusterCommand.class,
            CheckCommand.class,
            FuzzCommand.class,
            ReplayCommand.class,
            AdapterCommand.class,
            SimulateCommand.class,
            ValidateCommand.class,
            ProbeCommand.class,
            TreeCommand.class,
            HostsCommand.class,
            MapCommand.class,
            BenchCommand.class,
            VectorsCommand.class,
            CompletionCommand.class);

    private Main() {}

    public static void main(String[] arguments) {
        try {
            System.exit(commandLine(
                            arguments.length > 0 && arguments[0].equals("run")
                                    ? List.<Class<?>>of(RunCommand.class)
                                    : SUBCOMMANDS)
                    .execute(arguments));
        } catch (OutOfMemoryError e) {
            // The JVM's own status would read as a violation.
            System.err.println("espalier: out of memory; JAVA_TOOL_OPTIONS=-Xmx... gives it more");
            System.exit(Exit.NO_VERDICT);
        }
    }

    /** Sets up how a command and its subcommands read their words. */
    static CommandLine strict(CommandLine command) {
        spellOptions(command);
        // With clusters, -hostfile would be -h and more.
        return command.setPosixClusteredShortOptionsAllowed(false)
                .setExpandAtFiles(false)
                .registerConverter(Shape.class, Converters.plainly(Shape::parse))
                .registerConverter(Release.class, Converters.plainly(Release::parse))
                .registerConverter(Duration.class, Converters.plainly(Converters::duration))
                .registerConverter(Fault.class, Converters.plainly(Converters::fault));
    }

    private static void spellOptions(CommandLine command) {
        if (command.getSubcommands().isEmpty()) {
            command.getCommandSpec().preprocessor(new OptionSpelling());
        }
        command.getSubcommands().values().forEach(Main::spellOptions);
    }

    static CommandLine commandLine() {
        return commandLine(SUBCOMMANDS);
    }

    /** Each subcommand that is set up costs a job's start some milliseconds. */
    private static CommandLine commandLine(List<Class<?>> subcommands) {
        CommandLine espalier = new CommandLine(new Main());
        subcommands.forEach(subcommand -> espalier.addSubcommand(subcommand));
        // What follows the job's program is that program's own.
        espalier.getSubcommands().getOrDefault("run", espalier).setStopAtPositional(true);
        Optional.ofNullable(espalier.getSubcommands().get("probe"))
                .ifPresent(probe -> probe.setStopAtPositional(true).setCaseInsensitiveEnumValuesAllowed(true));
        return strict(espalier)
                .setParameterExceptionHandler((problem, arguments) -> {
                    CommandLine command = problem.getCommandLine();
                    String name = command.getCommandSpec().qualifiedName();
                    command.getErr().println("espalier: " + problem.getMessage() + " (see '" + name + " --help')");
                    return Exit.BAD_INPUT;
                })
                .setExecutionExceptionHandler((problem, command, parsed) -> {
                    boolean badInput = problem instanceof BadInputException;
                    if (badInput || problem instanceof IOException || problem instanceof UncheckedIOException) {
                        command.getErr().println(Timeline.printable("espalier: " + problem.getMessage()));
                    } else {
                        problem.printStackTrace(command.getErr());
                    }
                    return badInput ? Exit.BAD_INPUT : Exit.NO_VERDICT;
                });
    }
}
