package io.espalier.launch.probe;

import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * How a launcher is probed.
 *
 * @param libpmix a file, or empty for the launcher's own
 * @param largeBytes the length of a large value, or 0 for the default
 * @param delay how long a straggler is held back, once all others are in the fence
 * @param timeout how long all ranks may be silent
 * @param address where the ranks reach the probe, if not at any address of this host
 * @param folder where the secret is kept while the ranks start
 */
public record ProbeSettings(
        Pmi pmi,
        String libpmix,
        Set<ProbePlan.Kind> kinds,
        int largeBytes,
        Duration delay,
        Duration timeout,
        Duration startTimeout,
        Optional<InetAddress> address,
        Path folder) {

    /** What the ranks speak. */
    public enum Pmi {
        /** PMIx if it is offered and there is a libpmix, or else PMI-1. */
        AUTO,
        PMI1,
        PMIX
    }
}
