package io.espalier.launch.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.espalier.core.Tree;
import io.espalier.launch.os.JvmVariables;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The supervisor's end of one {@link Worker}, or of a process of a {@link Benchmark}. */
final class WorkerProcess {
    final int id;

    private final Process process;

    /** Ends with an empty element. */
    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

    private WorkerProcess(int id, Process process) {
        this.id = id;
        this.process = process;
    }

    static WorkerProcess start(int id, List<String> options, Class<?> main, List<Object> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                // The JVM's own warnings would otherwise be taken for answers.
                "-Xlog:disable",
                "-Xlog:all=warning:stderr",
                "-Djava.util.logging.SimpleFormatter.format=%5$s%n",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                Integer.toString(id)));
        command.addAll(command.indexOf("-cp"), options);
        arguments.forEach(argument -> command.add("" + argument));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().keySet().removeIf(name -> JvmVariables.OPTIONS.contains(name));
        WorkerProcess worker = new WorkerProcess(id, builder.start());
        Thread reader = new Thread(worker::readLines, "espalier-worker-" + id);
        reader.setDaemon(true);
        reader.start();
        return worker;
    }

    /** Gives all a secret and the root's port, and returns when all have started. */
    static void introduce(List<WorkerProcess> workers) throws IOException, InterruptedException {
        String secret = newSecret();
        for (WorkerProcess worker : workers) {
            worker.tell(secret);
        }
        // The root listens on any free port, and says which.
        workers.get(Tree.ROOT).tell(0);
        String port = workers.get(Tree.ROOT).started();
        List<WorkerProcess> others = workers.subList(1, workers.size());
        for (WorkerProcess worker : others) {
            worker.tell(port);
        }
        for (WorkerProcess worker : others) {
            worker.started();
        }
    }

    static String newSecret() {
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        return HexFormat.of().formatHex(secret);
    }

    /** Has it join a named tree, or found one if the seed's port is 0. Returns its own port once it has. */
    String join(String secret, String seedPort) throws IOException, InterruptedException {
        tell(secret);
        tell(seedPort);
        return started();
    }

    private String started() throws IOException, InterruptedException {
        return hear(LocalCluster.PATIENCE).orElseThrow(() -> new IOException("node " + id + " did not start"));
    }

    private void readLines() {
        try (BufferedReader reader = process.inputReader(UTF_8)) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                lines.add(Optional.of(line));
            }
        } catch (IOException killed) {
            // The end is reported below, however it came.
        }
        lines.add(Optional.empty());
    }

    void tell(Object line) throws IOException {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw ended();
        }
    }

    /** Returns the worker's next line, or nothing if none comes in time. */
    Optional<String> hear(Duration patience) throws IOException, InterruptedException {
        Optional<String> line = lines.poll(NANOSECONDS.convert(patience), NANOSECONDS);
        if (line != null && line.isEmpty()) {
            throw ended();
        }
        return line == null ? Optional.empty() : line;
    }

    private IOException ended() {
        return new IOException("the process of node " + id + " ended unexpectedly");
    }

    void freeze() throws IOException, InterruptedException {
        // The JDK sends no signal but TERM and KILL, and not every system has a kill program outside the shell.
        if (new ProcessBuilder("sh", "-c", "kill -STOP " + process.pid())
                        .start()
                        .waitFor()
                != 0) {
            throw new IOException("cannot stop the process of node " + id);
        }
    }

    void dismiss() throws IOException {
        process.getOutputStream().close();
    }

    void awaitExit(Duration patience) throws InterruptedException {
        process.waitFor(patience.toNanos(), NANOSECONDS);
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }
}
