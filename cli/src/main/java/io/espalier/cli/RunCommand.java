package io.espalier.cli;

import io.espalier.core.Shape;
import io.espalier.kit.BadInputException;
import io.espalier.kit.story.Story;
import io.espalier.launch.head.Launcher;
import io.espalier.launch.head.Settings;
import io.espalier.placement.Placement;
import io.espalier.placement.PlacementException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        sortOptions = false,
        description = {
            "Start a job, with one daemon on each host. MPICH and Open MPI programs need no change.",
            "Ranks are bound only if an option says how to map or bind them. The exit status is the job's."
        })
final class RunCommand implements Callable<Integer> {
    private static final int MOST_TRACED_HOSTS = 255;

    @Mixin
    PlacementOptions options = new PlacementOptions();

    @Option(names = "--shape", paramLabel = "S", description = "The daemons' tree. Default: radix:64.")
    Shape shape = Shape.radix(64);

    @Option(
            names = "--rsh",
            paramLabel = "COMMAND",
            description = "Reaches other hosts, and is called as ssh is. Default: srun in an allocation, else ssh.")
    String rsh = "";

    @Option(names = "--java", paramLabel = "FILE", description = "The daemons' Java. Default: this one, or the host's.")
    String java = "";

    @Option(names = "--address", paramLabel = "IP", description = "Where the daemons reach the launcher.")
    String address = "";

    @Option(names = "--libpmix", paramLabel = "FILE", description = "The PMIx library, or none. Default: libpmix.so.2.")
    String libpmix = "libpmix.so.2";

    @Option(names = "--tag-output", description = "Put [RANK] before each line.")
    boolean tagOutput;

    @Option(names = "--fence-timeout", paramLabel = "T", description = "End the job when a fence has waited this long.")
    @Nullable
    Duration fenceTimeout;

    @Option(names = "--fence-warning", paramLabel = "T", description = "Say for whom a fence waits. Default: 10s.")
    Duration fenceWarning = Duration.ofSeconds(10);

    @Option(names = "--start-timeout", paramLabel = "T", description = "For the daemons to start. Default: 60s.")
    Duration startTimeout = Duration.ofSeconds(60);

    @Option(names = "--loss-timeout", paramLabel = "T", description = "How long a daemon may be silent. Default: 10s.")
    Duration lossTimeout = Duration.ofSeconds(10);

    @Option(names = "--trace", paramLabel = "FILE", description = "Record the daemons' steps, for validate.")
    @Nullable
    Path trace;

    @Parameters(arity = "1..*", paramLabel = "PROGRAM", description = "The program and its arguments.")
    List<String> command = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!System.getProperty("os.name", "").equals("Linux")) {
            throw new IOException("run needs Linux");
        } else if (lossTimeout.toSeconds() < 1 || lossTimeout.toDays() >= 365) {
            throw new BadInputException("--loss-timeout must be from 1s to a year");
        } else if (fenceWarning.isZero() || startTimeout.isZero() || Duration.ZERO.equals(fenceTimeout)) {
            throw new BadInputException("--fence-warning, --fence-timeout and --start-timeout must be more than 0");
        }
        Placement placement;
        try {
            placement = options.placeUnboundByDefault();
        } catch (PlacementException e) {
            System.err.println(Story.printable("espalier: " + e.getMessage()));
            return Exit.VIOLATED;
        }
        if (trace != null) {
            checkTrace(trace, placement);
        }
        Launcher.runAndExit(
                placement,
                command.size(),
                new Settings(
                        shape,
                        anchored(rsh),
                        anchored(java),
                        address,
                        libpmix.equals("none") ? "" : anchored(libpmix),
                        tagOutput,
                        Optional.ofNullable(fenceTimeout),
                        fenceWarning,
                        startTimeout,
                        lossTimeout,
                        Optional.ofNullable(trace)));
        return Exit.NO_VERDICT;
    }

    /** Daemons use these files too, from their login directories. */
    private static String anchored(String option) {
        File file = new File(option);
        return option.contains("/") && file.isFile() ? file.getAbsolutePath() : option;
    }

    private static void checkTrace(Path file, Placement placement) {
        long hosts = IntStream.range(0, placement.size())
                .map(rank -> placement.processMap().node(rank))
                .distinct()
                .count();
        if (hosts > MOST_TRACED_HOSTS) {
            throw new BadInputException("--trace takes up to " + MOST_TRACED_HOSTS + " hosts, not " + hosts);
        }
        Inputs.requireWritable(file);
    }
}
