package io.espalier.kit.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.JsonLines;
import io.espalier.kit.sim.Breakdown;
import io.espalier.kit.sim.Breakdown.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;

/** A program in a process of its own. Whatever that does, an answer comes or fails in bounded time and memory. */
public final class ChildProgram implements Program {
    private static final int MOST_EFFECTS = 100_000;
    private static final int MOST_BYTES = 4 * MOST_BYTES_IN_LINE;
    private static final int KEPT_ERROR_CHARACTERS = 4_000;
    private static final long EXIT_MILLIS = 500;
    private static final long MILLIS_BETWEEN_LOOKS = 20;

    private final Process process;
    private final Duration patience;
    private final JsonLines output;
    private final Thread killer;
    private final Future<?> errorsRead;
    private final AtomicReference<String> errors;

    /** Remembered, because an orphan is no longer anyone's descendant. */
    private final Set<ProcessHandle> family;

    /** Reads and writes of a pipe cannot be interrupted, so they happen on threads that can be abandoned. */
    private final ExecutorService pipes;

    private boolean hasAnswered;

    public ChildProgram(List<String> command, Duration patience) {
        Process started = start(command);
        Set<ProcessHandle> known = ConcurrentHashMap.newKeySet();
        AtomicReference<String> tail = new AtomicReference<>("");
        this.process = started;
        this.patience = patience;
        this.output = new JsonLines(started.getInputStream(), MOST_BYTES_IN_LINE);
        this.family = known;
        this.errors = tail;
        this.pipes = Executors.newFixedThreadPool(2, task -> {
            Thread thread = new Thread(task, "espalier-program-" + started.pid());
            thread.setDaemon(true);
            return thread;
        });
        this.errorsRead = pipes.submit(() -> keepEnd(started.getErrorStream(), tail));
        this.killer = new Thread(() -> kill(started, known));
        Runtime.getRuntime().addShutdownHook(killer);
    }

    private static Process start(List<String> command) {
        try {
            return new ProcessBuilder(command).start();
        } catch (IOException e) {
            throw new BadInputException(String.valueOf(e.getMessage()).replaceFirst("error=\\d+, ", ""));
        }
    }

    private static void keepEnd(InputStream in, AtomicReference<String> tail) {
        char[] chunk = new char[KEPT_ERROR_CHARACTERS];
        try (var reader = new InputStreamReader(in, UTF_8)) {
            for (int count = reader.read(chunk); count >= 0; count = reader.read(chunk)) {
                String all = tail.get() + new String(chunk, 0, count);
                tail.set(all.substring(Math.max(0, all.length() - KEPT_ERROR_CHARACTERS)));
            }
        } catch (IOException e) {
            tail.set(tail.get() + "\n(the rest could not be read: " + e.getMessage() + ")");
        }
    }

    @Override
    public List<JsonNode> answer(Fields input) {
        Future<List<JsonNode>> answer = pipes.submit(() -> exchange(input.json()));
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            do {
                try {
                    List<JsonNode> effects = answer.get(MILLIS_BETWEEN_LOOKS, TimeUnit.MILLISECONDS);
                    if (!hasAnswered) {
                        hasAnswered = true;
                        process.descendants().forEach(descendant -> family.add(descendant));
                    }
                    return effects;
                } catch (TimeoutException slow) {
                    process.descendants().forEach(descendant -> family.add(descendant));
                }
            } while (System.nanoTime() - deadline < 0);
            throw new Breakdown(
                    process.isAlive()
                            ? "gave no \"done\" within " + patience.toMillis() + " ms (is its output flushed?)"
                            : exit());
        } catch (ExecutionException e) {
            Throwable cause = e.getCause();
            throw cause instanceof Breakdown breakdown ? breakdown : new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Breakdown("was interrupted");
        }
    }

    private List<JsonNode> exchange(JsonNode input) throws InterruptedException {
        List<JsonNode> effects = new ArrayList<>();
        long start = output.bytes();
        try {
            if (start > 0 && output.hasMoreReady()) {
                throw new Breakdown("had printed more after its last \"done\"");
            }
            process.getOutputStream().write((input + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
            for (Fields effect = output.next(); effect != null; effect = output.next()) {
                effects.add(effect.json());
                String type = effect.oneOf("type", DrivenNodes.EFFECTS);
                if (type.equals("send")) {
                    keepVerbatim(effect);
                }
                if (type.equals("done")) {
                    return effects;
                } else if (effects.size() > MOST_EFFECTS || output.bytes() - start > MOST_BYTES) {
                    throw new Breakdown("printed over " + MOST_EFFECTS + " effects or " + MOST_BYTES + " bytes");
                }
            }
        } catch (BadInputException e) {
            throw new Breakdown(Kind.WRONG_OUTPUT, "printed what is no effect: " + e.getMessage());
        } catch (IOException closed) {
            throw new Breakdown(Kind.EXIT, exit());
        }
        throw new Breakdown(Kind.EXIT, exit());
    }

    /** Parsing and printing would respell a message's numbers and escapes. A frame in hexadecimal has none. */
    private void keepVerbatim(Fields send) throws IOException {
        JsonNode message = send.json().path("message");
        boolean isPlain = message.isTextual() && message.asText().chars().allMatch(character -> character < 128);
        if (!isPlain && send.json() instanceof ObjectNode line) {
            line.putRawValue("message", new RawValue(output.verbatim("message")));
        }
    }

    private String exit() throws InterruptedException {
        return process.waitFor(EXIT_MILLIS, TimeUnit.MILLISECONDS)
                ? "exited with status " + process.exitValue()
                : "closed its standard input or output";
    }

    /** A program that is in good order sees its input end, and so gets to write its coverage data, say. */
    @Override
    public String stop() {
        if (pipes.isShutdown()) {
            return errors.get();
        }
        process.descendants().forEach(descendant -> family.add(descendant));
        try {
            var unused = pipes.submit(() -> {
                process.getOutputStream().close();
                return true;
            });
            process.waitFor(EXIT_MILLIS, TimeUnit.MILLISECONDS);
            kill(process, family);
            process.waitFor(EXIT_MILLIS, TimeUnit.MILLISECONDS);
            errorsRead.get(EXIT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            kill(process, family);
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            errors.set(errors.get() + "\n(something else still holds its standard error open)");
        }
        pipes.shutdownNow();
        Runtime.getRuntime().removeShutdownHook(killer);
        return errors.get();
    }

    /** Through handles, because {@code Process.destroy} also closes the pipes, and waits for whoever is using them. */
    private static void kill(Process process, Set<ProcessHandle> family) {
        process.descendants().forEach(descendant -> family.add(descendant));
        process.toHandle().destroyForcibly();
        family.forEach(ProcessHandle::destroyForcibly);
    }
}
