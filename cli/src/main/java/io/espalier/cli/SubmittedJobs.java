package io.espalier.cli;

import io.espalier.kit.BadInputException;
import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Order;
import io.espalier.launch.head.PendingPlacement;
import io.espalier.launch.head.Server;
import io.espalier.launch.head.Submission;
import io.espalier.launch.os.Raw;
import io.espalier.placement.Host;
import io.espalier.placement.PlacementException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;

/** Reads the command lines that the clients of {@code serve} send, as {@code run} reads its own. */
final class SubmittedJobs implements Server.Reader {
    /** The daemons have been started already, so these could have no effect. */
    private static final List<String> OF_SERVE =
            List.of("--shape", "--rsh", "--java", "--address", "--start-timeout", "--loss-timeout", "--libpmix");

    @Override
    public Submission read(FromClient.Submit client, List<Host> hosts) throws Server.Refusal {
        try {
            List<String> words = client.words().stream()
                    .<String>map(word -> Raw.toText(word))
                    .toList();
            RunCommand command = RunCommand.parse(words, name -> Path.of(name));
            refuseOptionsOfServe(command);
            List<ProgramHosts> later = command.split(words).laterHosts();
            HostFiles files = new HostFiles(file -> resolve(file, client));
            // The files are read here, where a slow one holds up no other job.
            var unused = command.options.requestAmong(hosts, files, later);
            return command.submission(client, words, free -> place(command.options, free, files, later));
        } catch (CommandLine.ParameterException e) {
            throw new Server.Refusal(Exit.BAD_INPUT, e.getMessage() + " (see 'espalier run --help')");
        } catch (BadInputException | InvalidPathException e) {
            throw new Server.Refusal(Exit.BAD_INPUT, String.valueOf(e.getMessage()));
        } catch (PlacementException e) {
            throw new Server.Refusal(Exit.VIOLATED, String.valueOf(e.getMessage()));
        }
    }

    private static PendingPlacement place(
            PlacementOptions options, List<Host> free, HostFiles files, List<ProgramHosts> later) {
        try {
            return new PendingPlacement(options.requestAmong(free, files, later));
        } catch (BadInputException e) {
            // It was sound with all the slots, so it lacks free ones.
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private static void refuseOptionsOfServe(RunCommand command) {
        if (command.trace != null) {
            throw new BadInputException("--trace does not go with --on");
        }
        for (String option : OF_SERVE) {
            boolean turnsPmixOff =
                    option.equals("--libpmix") && command.daemons.libpmix.equals(Order.Prepare.NO_LIBPMIX);
            if (!turnsPmixOff && command.spec.commandLine().getParseResult().hasMatchedOption(option)) {
                throw new BadInputException(option + " does not go with --on; give it to serve");
            }
        }
    }

    private static Path resolve(Path file, FromClient.Submit client) {
        String name = ("" + file).replaceFirst("^/dev/stdin$", "/dev/fd/0");
        return Path.of(Raw.toText(client.directory()))
                .resolve(name.replaceFirst("^(/dev|/proc/self)/fd/", "/proc/" + client.process() + "/fd/"));
    }
}
