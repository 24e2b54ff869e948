package io.espalier.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Option;

/** The placement options that belong to one program of a job: how many ranks it has, and on which hosts. */
final class ProgramHosts {
    @Option(
            names = {"-n", "-c", "--n", "--np"},
            paramLabel = "N",
            description = "The number of ranks. Default: as many as fit.")
    @Nullable
    Integer ranks;

    @Option(
            names = {"-H", "--host", "--hosts"},
            paramLabel = "A:4,B:4",
            description = "The hosts, each with its slots. A name alone gives one slot.")
    List<String> lists = new ArrayList<>();

    @Option(
            names = {"-f", "--hostfile", "--machinefile"},
            paramLabel = "F",
            description = "A file of hosts. Default: the batch job's allocation, or localhost.")
    @Nullable
    Path hostfile;

    @Option(
            names = {"-N", "--ppn", "--npernode"},
            paramLabel = "N",
            description = "The number of ranks on each host.")
    @Nullable
    Integer ranksPerHost;
}
