package io.espalier.launch.start;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.launch.os.JvmVariables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/** Makes the class-data archive from which daemons start faster and smaller. It holds what a small job loads. */
public final class ClassArchive {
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

    /** Writes it beside the jars, and returns where. {@code launcher} is the main class of the espalier command. */
    public static Path create(Class<?> launcher) throws IOException, InterruptedException {
        List<File> classPath = DaemonJvm.classPath();
        Path archive = DaemonJvm.archive(classPath).toPath();
        File folder = classPath.get(0).getParentFile();
        if (folder == null || !folder.canWrite()) {
            throw new IOException("cannot write to " + folder + "; run this as the user who installed Espalier");
        }
        Path list = Files.createTempFile(folder.toPath(), "daemon-", ".list");
        Path draft = Files.createTempFile(folder.toPath(), "daemon-", ".draft");
        try {
            java(List.of(
                    "-D" + DaemonJvm.CLASS_LIST + "=" + list,
                    "-cp",
                    System.getProperty("java.class.path", ""),
                    launcher.getName(),
                    "run",
                    "--host=localhost:2",
                    "--fence-timeout=1m",
                    "bash",
                    "-c",
                    TRAINING));
            java(List.of(
                    "-Xshare:dump",
                    "-XX:SharedClassListFile=" + list,
                    "-XX:SharedArchiveFile=" + draft,
                    "-cp",
                    DaemonJvm.joined(classPath)));
            // A daemon that is starting must not see half of it.
            return Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(list);
            Files.deleteIfExists(draft);
        }
    }

    private static void java(List<String> arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(DaemonJvm.java(), "-XX:+UseSerialGC"));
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
