package io.espalier.launch.head;

import io.espalier.core.Shape;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * How daemons are started and watched.
 *
 * @param rsh empty for the default, like {@code java}, {@code address} and {@code libpmix}
 */
public record TreeOptions(
        Shape shape,
        String rsh,
        String java,
        String address,
        String libpmix,
        Duration startTimeout,
        Duration lossTimeout,
        Optional<Path> trace) {}
