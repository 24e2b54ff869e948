package io.espalier.cli;

import io.espalier.placement.Host;
import io.espalier.placement.Hosts;
import io.espalier.placement.Topology;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Reads the files that describe hosts. A pipe such as {@code <(...)} can be read only once, so each is kept. */
final class HostFiles {
    private final UnaryOperator<Path> resolver;
    private final Map<Path, List<Host>> hostfiles = new HashMap<>();
    private final Map<Path, Topology> topologies = new HashMap<>();

    /** The resolver finds a file that the user has named. */
    HostFiles(UnaryOperator<Path> resolver) {
        this.resolver = resolver;
    }

    boolean exists(Path file) {
        return Files.exists(resolver.apply(file));
    }

    List<Host> hosts(Path file) {
        return hostfiles.computeIfAbsent(file, unused -> Inputs.read(resolver.apply(file), Hosts::read));
    }

    Topology topology(Path file) {
        return topologies.computeIfAbsent(file, unused -> Inputs.read(resolver.apply(file), Topology::read));
    }
}
