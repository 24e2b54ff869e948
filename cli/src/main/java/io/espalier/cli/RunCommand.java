package io.espalier.cli;

import io.espalier.kit.BadInputException;
import io.espalier.kit.report.Timeline;
import io.espalier.launch.client.Client;
import io.espalier.launch.client.RemoteJob;
import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Program;
import io.espalier.launch.head.Launcher;
import io.espalier.launch.head.PendingPlacement;
import io.espalier.launch.head.Submission;
import io.espalier.launch.head.TreeOptions;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.start.ClassArchive;
import io.espalier.placement.Host;
import io.espalier.placement.PlacementException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        sortOptions = false,
        versionProvider = Version.class,
        description = {
            "Start a job, with one daemon on each host. MPICH and Open MPI programs need no change.",
            "Ranks are bound only if an option says how to map or bind them. The exit status is the job's."
        })
final class RunCommand implements Callable<Integer> {
    private static final int MOST_TRACED_HOSTS = 255;

    @Mixin
    PlacementOptions options = new PlacementOptions();

    @Mixin
    ProgramOptions program = new ProgramOptions();

    @Option(
            names = "--genv",
            paramLabel = "NAME VALUE",
            parameterConsumer = Assignments.class,
            description = "Set a variable for all programs.")
    List<String> variables = new ArrayList<>();

    @Option(
            names = {"--mca", "--gmca"},
            paramLabel = "NAME VALUE",
            parameterConsumer = Assignments.class,
            description = "Set a parameter of Open MPI for all programs.")
    List<String> parameters = new ArrayList<>();

    @Mixin
    OutputOptions output = new OutputOptions();

    @Mixin
    DaemonOptions daemons = new DaemonOptions();

    @Option(
            names = "--on",
            paramLabel = "FILE",
            description = "Run on the daemons of serve, which listens at that socket.")
    String socket = "";

    @Option(
            names = "--timeout",
            paramLabel = "T",
            converter = Seconds.class,
            description = "End the job after this long. A number alone is seconds. Default: MPIEXEC_TIMEOUT.")
    @Nullable
    Duration timeout;

    @Option(names = "--fence-timeout", paramLabel = "T", description = "End the job when a fence has waited this long.")
    @Nullable
    Duration fenceTimeout;

    @Option(names = "--fence-warning", paramLabel = "T", description = "Say for whom a fence waits. Default: 10s.")
    Duration fenceWarning = Duration.ofSeconds(10);

    @Option(names = "--trace", paramLabel = "FILE", description = "Record the daemons' steps, for validate.")
    @Nullable
    Path trace;

    @Option(names = "--allow-run-as-root", description = "No effect: root may always run jobs.")
    boolean allowRoot;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    @Spec
    CommandSpec spec = CommandSpec.create();

    private Optional<JobPrograms> programs = Optional.empty();

    /** Reads a duration, or seconds as mpirun does. */
    static final class Seconds implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) throws Exception {
            return Converters.plainly(Converters::duration).convert(text.matches("[0-9.]+") ? text + "s" : text);
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<String> words = spec.root().commandLine().getParseResult().originalArgs();
        if (!socket.isEmpty()) {
            RemoteJob.runAndExit(socket, words.size());
        }
        TreeOptions tree = daemons.toSettings(Optional.ofNullable(trace));
        JobPrograms job = split(words);
        PendingPlacement placement;
        try {
            placement = new PendingPlacement(options.request(job.laterHosts()));
        } catch (PlacementException e) {
            System.err.println(Timeline.printable("espalier: " + e.getMessage()));
            return Exit.VIOLATED;
        }
        if (trace != null) {
            checkTrace(trace, placement.hosts().size());
        }
        ThisProcess.prepare();
        ClassArchive.ensure(JobMain.class);
        FromClient.Submit own = new FromClient.Submit(
                ThisProcess.lastArguments(words.size()),
                ThisProcess.entries(),
                ThisProcess.directory(),
                0,
                Client.hasTerminal());
        Launcher.runAndExit(options.hosts(job.laterHosts()), submission(own, words, free -> placement), tree);
        return Exit.NO_VERDICT;
    }

    /** {@code words} are the client's, as this command has read them. */
    Submission submission(
            FromClient.Submit client, List<String> words, Function<List<Host>, PendingPlacement> placement) {
        if (fenceWarning.isZero() || Duration.ZERO.equals(fenceTimeout)) {
            throw new BadInputException("--fence-warning and --fence-timeout must be more than 0");
        }
        Map<String, String> environment = ThisProcess.variables(client.environment());
        return new Submission(
                programs(words.equals(client.words()) ? this : reread(client.words()), client, environment),
                client.environment(),
                placement,
                new Submission.Options(
                        output.toSettings(),
                        client.prompts(),
                        output.bindings,
                        options.allowsOversubscription(),
                        !daemons.libpmix.equals(Order.Prepare.NO_LIBPMIX),
                        // As for mpirun, 0 is no limit.
                        Optional.ofNullable(timeout)
                                .or(() -> inheritedTimeout(environment))
                                .filter(limit -> !limit.isZero()),
                        Optional.ofNullable(fenceTimeout),
                        fenceWarning));
    }

    private static Optional<Duration> inheritedTimeout(Map<String, String> environment) {
        String seconds = environment.getOrDefault("MPIEXEC_TIMEOUT", "").strip();
        if (seconds.isEmpty() || seconds.equals("-1")) {
            return Optional.empty();
        } else if (!seconds.matches("[0-9]{1,9}")) {
            throw new BadInputException("MPIEXEC_TIMEOUT must be a number of seconds, not '" + seconds + "'");
        }
        return Optional.of(Duration.ofSeconds(Long.parseLong(seconds)));
    }

    /** Reads the command line again as bytes, because the JDK has decoded it by the locale, and lost what is outside it. */
    private static RunCommand reread(List<String> rawWords) {
        // No file is opened by these names, which the locale may be unable to hold.
        return parse(rawWords, unused -> Path.of(""));
    }

    /** The words are from {@code run} on. */
    static RunCommand parse(List<String> words, Function<String, Path> files) {
        RunCommand command = new RunCommand();
        CommandLine parser = Main.strict(new CommandLine(command).setStopAtPositional(true));
        parser.registerConverter(Path.class, name -> files.apply(name));
        parser.parseArgs(words.subList(1, words.size()).toArray(new String[0]));
        return command;
    }

    /** The first call cuts the later programs from the first one's command. */
    JobPrograms split(List<String> words) {
        if (programs.isEmpty()) {
            programs = Optional.of(JobPrograms.split(program, words, spec.commandLine()));
        }
        return programs.orElseThrow();
    }

    private static List<Program> programs(RunCommand raw, FromClient.Submit client, Map<String, String> environment) {
        List<String> ofJob = new ArrayList<>(raw.variables);
        ofJob.addAll(McaOptions.toVariables(raw.parameters));
        List<Program> all = new ArrayList<>();
        for (ProgramOptions each : raw.split(client.words()).programs()) {
            all.add(each.toProgram(ofJob, environment, client.directory()));
        }
        return all;
    }

    private static void checkTrace(Path file, int hosts) {
        if (hosts > MOST_TRACED_HOSTS) {
            throw new BadInputException("--trace takes up to " + MOST_TRACED_HOSTS + " hosts, not " + hosts);
        }
        Inputs.requireWritable(file);
    }
}
