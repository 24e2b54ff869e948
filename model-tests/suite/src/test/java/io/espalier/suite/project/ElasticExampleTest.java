package io.espalier.suite.project;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Job;
import io.espalier.suite.support.OnlyInCi;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code examples/elastic} in real processes, and kills and restarts them in turn. */
@OnlyInCi
class ElasticExampleTest {
    private static final List<String> NAMES = List.of("ant", "bee", "cat", "dog");
    private static final Pattern WHOLE_VIEW = Pattern.compile("view \\d+ of \\[((?:\\w+, ){3}\\w+)].*, at step (\\d+)");
    private static final Pattern CENTRES = Pattern.compile("centres \\[.*]");

    /** The ranks that are killed: the root three times, and between them a plain member and a standby. */
    private static final List<Integer> VICTIMS = List.of(0, 3, 0, 1, 0);

    @TempDir
    Path folder;

    private final Map<String, Integer> ports = new HashMap<>();
    private final Map<String, Process> running = new HashMap<>();

    @Test
    @Timeout(value = 10, unit = MINUTES)
    void theResultIsThatOfASingleProcess() throws Exception {
        Path source = Checkout.ROOT.resolve("examples/elastic/src/main/java/KMeans.java");
        String[] options = {"-proc:none", "-cp", Checkout.CLASS_PATH, "-d", "" + folder, "" + source};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options))
                .isZero();

        // How many steps outlast the restarts depends on the machine.
        int steps = 20_000;
        while (!outlastsRestarts(steps)) {
            killAll();
            steps *= 2;
        }
        start("solo", steps, List.of("solo"));
        String expected = centresOf("solo");
        for (String name : NAMES) {
            assertThat(centresOf(name)).as(name).isEqualTo(expected);
        }
    }

    private boolean outlastsRestarts(int steps) throws Exception {
        List<String> seeds = NAMES.subList(0, 3);
        for (String name : NAMES) {
            start(name, steps, seeds);
        }
        Optional<MatchResult> view = wholeViewAt("ant");
        List<String> story = new ArrayList<>();
        for (int rank : VICTIMS) {
            if (view.isEmpty()) {
                return false;
            }
            String victim = view.orElseThrow().group(1).split(", ", -1)[rank];
            running.get(victim).destroyForcibly().waitFor();
            start(victim, steps, seeds);
            view = wholeViewAt(victim);
            view.ifPresent(found -> story.add("after killing " + victim + ": " + found.group()));
        }
        story.forEach(System.out::println);
        return view.map(last -> Integer.parseInt(last.group(2)))
                .filter(step -> step > 0 && step < steps)
                .isPresent();
    }

    private void start(String name, int steps, List<String> seeds) throws IOException {
        List<String> command = new ArrayList<>(Checkout.javaCommand(
                folder + File.pathSeparator + Checkout.CLASS_PATH, "KMeans", name, port(name), "" + steps));
        seeds.forEach(seed -> command.add(port(seed)));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(name).toFile());
        builder.environment().put("KMEANS_SECRET", "the secret of this test");
        running.put(name, builder.start());
    }

    private String port(String name) {
        return "" + ports.computeIfAbsent(name, unused -> Checkout.freeAddress().getPort());
    }

    /** Returns nothing if the job ends first. */
    private Optional<MatchResult> wholeViewAt(String name) {
        Job.await(
                () -> find(name, WHOLE_VIEW).isPresent()
                        || NAMES.stream().anyMatch(any -> find(any, CENTRES).isPresent()),
                () -> "a view of all at " + name + ", with these logs:\n" + logs());
        return find(name, WHOLE_VIEW);
    }

    private String centresOf(String name) throws InterruptedException {
        assertThat(running.get(name).waitFor()).as(() -> logs()).isZero();
        return find(name, CENTRES).orElseThrow().group();
    }

    private Optional<MatchResult> find(String name, Pattern line) {
        return line.matcher(Checkout.read(folder.resolve(name))).results().findFirst();
    }

    private String logs() {
        return running.keySet().stream()
                .map(name -> name + ":\n" + Checkout.read(folder.resolve(name)))
                .collect(Collectors.joining());
    }

    @AfterEach
    void killAll() throws InterruptedException {
        for (Process process : running.values()) {
            process.destroyForcibly().waitFor();
        }
    }
}
