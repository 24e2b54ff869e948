package io.espalier.placement;

import io.espalier.core.Ranks;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Finds out what hardware this process may use. */
final class LocalMachine {
    private static final int PATIENCE_SECONDS = 30;
    private static final String ALLOWED = "Cpus_allowed_list:";

    private LocalMachine() {}

    /** {@code searchPath} is where programs are looked for. */
    static Topology discover(String searchPath) throws IOException {
        // A Path would throw for a folder whose name the locale cannot hold.
        Optional<File> lstopo = Stream.of("lstopo-no-graphics", "lstopo")
                .<File>flatMap(name -> Stream.of(searchPath.split(File.pathSeparator, -1))
                        .filter(folder -> !folder.isEmpty())
                        .<File>map(folder -> new File(folder, name)))
                .filter(program -> program.canExecute())
                .findFirst();
        return lstopo.isPresent()
                ? ask(lstopo.orElseThrow())
                : Sysfs.read(new File("/sys/devices/system"), allowedCpus());
    }

    private static Topology ask(File lstopo) throws IOException {
        Process process = new ProcessBuilder("" + lstopo, "--no-io", "--restrict", "binding", "--of", "xml", "-")
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        CompletableFuture.delayedExecutor(PATIENCE_SECONDS, TimeUnit.SECONDS)
                .execute(() -> process.toHandle().destroyForcibly());
        try (InputStream xml = process.getInputStream()) {
            return HwlocReader.read("its output", xml);
        } catch (IllegalArgumentException e) {
            throw new IOException(lstopo + " gave no topology: " + e.getMessage(), e);
        } finally {
            process.destroyForcibly();
        }
    }

    /** Only Linux says which CPUs. Elsewhere the JVM knows how many. */
    private static Ranks allowedCpus() throws IOException {
        Path status = Path.of("/proc/self/status");
        for (String line :
                Files.exists(status) ? Files.readAllLines(status, StandardCharsets.ISO_8859_1) : List.<String>of()) {
            if (line.startsWith(ALLOWED)) {
                return Sysfs.parseCpus(line.substring(ALLOWED.length()).strip());
            }
        }
        return Ranks.range(0, Runtime.getRuntime().availableProcessors());
    }
}
