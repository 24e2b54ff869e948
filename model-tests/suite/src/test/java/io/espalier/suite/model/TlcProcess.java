package io.espalier.suite.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.json.JsonMapper;
import io.espalier.kit.Model;
import io.espalier.kit.replay.Replay;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.TlcMain;
import io.espalier.kit.tlc.Verdict;
import io.espalier.suite.support.Checkout;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;

/**
 * A child JVM that checks and replays one model after another. A fresh JVM for each would spend most of its time on
 * loading and compiling TLC. Requests and replies are lines of JSON.
 */
final class TlcProcess implements AutoCloseable {
    private static final JsonMapper JSON = new JsonMapper();

    private record Request(Model model, boolean replay, int workers) {}

    /** One of the three is set. */
    private record Reply(Verdict verdict, Replay.Count count, String failure) {}

    private Process process;

    Verdict check(Model model, int workers) throws IOException {
        return ask(new Request(model, false, workers)).verdict();
    }

    Replay.Count replay(Model model) throws IOException {
        return ask(new Request(model, true, 1)).count();
    }

    private Reply ask(Request request) throws IOException {
        if (process == null) {
            process = start();
        }
        Writer requests = process.outputWriter(UTF_8);
        requests.write(JSON.writeValueAsString(request) + "\n");
        requests.flush();
        String line = process.inputReader(UTF_8).readLine();
        Reply reply = line == null ? new Reply(null, null, "TLC's JVM ended") : JSON.readValue(line, Reply.class);
        if (reply.failure() != null) {
            // What a failure left in TLC's static fields must not reach the next model.
            close();
            throw new AssertionError(request.model().name() + ": " + reply.failure());
        }
        return reply;
    }

    private static Process start() throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-Xmn400m",
                        // Where there are no huge pages, the JVM's warning must not pass for a reply.
                        "-XX:+IgnoreUnrecognizedVMOptions",
                        "-XX:+UseTransparentHugePages",
                        "-XX:+DisplayVMOutputToStderr",
                        "-Xlog:disable",
                        // Each model takes other branches of TLC's evaluator. Code that is compiled for only the
                        // branches seen so far would be thrown away again and again.
                        "-XX:PerMethodTrapLimit=0",
                        "-XX:PerBytecodeTrapLimit=0",
                        "-cp",
                        Checkout.CLASS_PATH,
                        TlcProcess.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
    }

    public static void main(String[] arguments) throws IOException {
        TlcMain.endWithParent();
        PrintStream replies = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            replies.println(JSON.writeValueAsString(answer(JSON.readValue(line, Request.class))));
        }
        System.exit(0);
    }

    private static Reply answer(Request request) {
        Model model = request.model();
        try {
            return request.replay()
                    ? new Reply(null, Replay.run(model, Replayer.subjectOf(model)), null)
                    : new Reply(Tlc.inThisJvm().check(model, request.workers(), line -> {}), null, null);
        } catch (RuntimeException | Error e) {
            // An error too, because TLC's threads would keep the JVM alive and the test waiting.
            StringWriter trace = new StringWriter();
            e.printStackTrace(new PrintWriter(trace));
            return new Reply(null, null, trace.toString());
        }
    }
}
