package io.espalier.launch.head;

import io.espalier.core.Shape;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * The options of {@code espalier run}, but for the placement.
 *
 * @param rsh empty for the default, like {@code java} and {@code address}
 * @param libpmix empty for none
 */
public record Settings(
        Shape shape,
        String rsh,
        String java,
        String address,
        String libpmix,
        boolean tagOutput,
        Optional<Duration> fenceTimeout,
        Duration fenceWarning,
        Duration startTimeout,
        Duration lossTimeout,
        Optional<Path> trace) {}
