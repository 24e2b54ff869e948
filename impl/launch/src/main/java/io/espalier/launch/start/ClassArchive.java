package io.espalier.launch.start;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.launch.os.JvmVariables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Makes the class-data archives from which the launcher and the daemons start faster and smaller. They hold what a small job loads. */
public final class ClassArchive {
    /** The command's {@code java.bash} knows these two names. The second is a link to the Java that made the first. */
    private static final String OF_LAUNCHER = "launcher.jsa";

    private static final String LAUNCHERS_JAVA = "launcher.java";

    /** A rank that passes one PMI-1 barrier. */
    private static final String TRAINING = """
            exec 3<>"/dev/tcp/${PMI_PORT/://}"
            echo "cmd=initack pmiid=$PMI_ID" >&3
            for reply in 1 2 3 4; do read -r <&3; done
            for request in 'put key=a value=b' barrier_in 'get key=a' finalize; do
              echo "cmd=$request" >&3
              read -r <&3
              echo "$REPLY"
            done
            """;

    private static final String BATCH_JOB = "(SLURMD?|PBS|LSB|PE)_.*";

    private ClassArchive() {}

    /** Makes the archives at the first job of this Java and this copy. If that fails, it is not tried again. */
    public static void ensure(Class<?> launcher) throws InterruptedException {
        File archive = DaemonJvm.archive();
        File tried = new File(archive + ".tried");
        if (DaemonJvm.isFromJars() && System.getProperty(DaemonJvm.CLASS_LIST) == null && !archive.exists()) {
            try {
                Files.createDirectories(archive.toPath().resolveSibling(""));
                // Of jobs that start together, one does it.
                if (tried.createNewFile()) {
                    var unused = create(launcher);
                    Files.delete(tried.toPath());
                }
            } catch (IOException | InvalidPathException e) {
                // Only speed depends on it, and "espalier prepare" says what is wrong.
            }
        }
    }

    /** Returns the daemons' archive. {@code launcher} is the main class of {@code espalier run}. */
    public static Path create(Class<?> launcher) throws IOException, InterruptedException {
        Path archive = DaemonJvm.archive().toPath();
        Path folder = Files.createDirectories(archive.resolveSibling(""));
        Path drafts = Files.createTempDirectory(folder, "drafts-");
        String whole = System.getProperty("java.class.path", "");
        try {
            Path ofLauncher = drafts.resolve("launcher");
            Path ofDaemon = drafts.resolve("daemon");
            Path ofLinks = drafts.resolve("links");
            java(List.of(
                    "-XX:DumpLoadedClassList=" + ofLauncher,
                    "-D" + DaemonJvm.CLASS_LIST + "=" + ofDaemon,
                    "-cp",
                    whole,
                    launcher.getName(),
                    "run",
                    // With it, this host's daemon has a JVM of its own.
                    "--java=" + DaemonJvm.java(),
                    "--host=localhost:2",
                    "--fence-timeout=1m",
                    "bash",
                    "-c",
                    TRAINING));
            java(List.of("-XX:DumpLoadedClassList=" + ofLinks, "-cp", whole, LinkTraining.class.getName()));
            Files.move(
                    Files.createSymbolicLink(drafts.resolve("java"), Path.of(DaemonJvm.java())),
                    folder.resolve(LAUNCHERS_JAVA),
                    StandardCopyOption.ATOMIC_MOVE);
            dump(List.of(ofLauncher, ofDaemon, ofLinks), whole, drafts, folder.resolve(OF_LAUNCHER));
            dump(List.of(ofDaemon, ofLinks), DaemonJvm.joined(DaemonJvm.classPath()), drafts, archive);
            return archive;
        } finally {
            try (Stream<Path> files = Files.list(drafts)) {
                for (Path file : files.toList()) {
                    Files.delete(file);
                }
            }
            Files.delete(drafts);
        }
    }

    private static void dump(List<Path> lists, String classPath, Path drafts, Path archive)
            throws IOException, InterruptedException {
        Set<String> classes = new LinkedHashSet<>();
        for (Path list : lists) {
            // Each list numbers its own lines.
            Files.readAllLines(list).forEach(line -> classes.add(line.replaceFirst(" id: .*", "")));
        }
        Path draft = drafts.resolve("archive");
        java(List.of(
                "-Xshare:dump",
                "-XX:SharedClassListFile=" + Files.write(drafts.resolve("all"), classes),
                "-XX:SharedArchiveFile=" + draft,
                "-cp",
                classPath));
        // A JVM that is starting must not see half of it.
        Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
    }

    private static void java(List<String> arguments) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(DaemonJvm.java(), "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        // The small job is no part of a batch job from which this is called.
        builder.environment().keySet().removeIf(name -> JvmVariables.OPTIONS.contains(name) || name.matches(BATCH_JOB));
        Process process = builder.start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("cannot make the class-data archive: " + output.strip());
        }
    }
}
