package io.espalier.cli;

import io.espalier.core.Shape;
import io.espalier.kit.BadInputException;
import io.espalier.launch.head.TreeOptions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that say how daemons are started and watched. */
final class DaemonOptions {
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

    @Option(
            names = "--libpmix",
            paramLabel = "FILE",
            description = "The PMIx library, or none. Default: the program's.")
    String libpmix = "";

    @Option(names = "--start-timeout", paramLabel = "T", description = "For the daemons to start. Default: 60s.")
    Duration startTimeout = Duration.ofSeconds(60);

    @Option(names = "--loss-timeout", paramLabel = "T", description = "How long a daemon may be silent. Default: 10s.")
    Duration lossTimeout = Duration.ofSeconds(10);

    TreeOptions toSettings(Optional<Path> trace) throws IOException {
        if (!System.getProperty("os.name", "").equals("Linux")) {
            throw new IOException("jobs need Linux");
        } else if (lossTimeout.toSeconds() < 1 || lossTimeout.toDays() >= 365) {
            throw new BadInputException("--loss-timeout must be from 1s to a year");
        } else if (startTimeout.isZero()) {
            throw new BadInputException("--start-timeout must be more than 0");
        }
        return new TreeOptions(
                shape, anchored(rsh), anchored(java), address, anchored(libpmix), startTimeout, lossTimeout, trace);
    }

    /** Daemons use these files too, from their login directories. */
    private static String anchored(String option) {
        File file = new File(option);
        return option.contains("/") && file.isFile() ? file.getAbsolutePath() : option;
    }
}
