package io.espalier.suite.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.OnlyInCi;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The fence in Python, which was written from the spec and the docs alone, and the one in the guide. */
class PythonRuntimeTest {
    private static final Path PYTHON = Checkout.ROOT.resolve("model-tests/suite/python");
    private static final String RUNTIME = "" + PYTHON.resolve("runtime.py");
    private static final String BROKEN = "" + PYTHON.resolve("broken.py");

    @TempDir
    Path folder;

    @BeforeEach
    void needPython() {
        boolean found = Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(place -> Files.isExecutable(Path.of(place, "python3")));
        assertThat(found || !Checkout.FULL).as("CI has python3").isTrue();
        assumeTrue(found, "there is no python3 on the PATH");
    }

    private Ran drive(List<String> options, String... program) {
        List<String> arguments = new ArrayList<>(options);
        arguments.addAll(List.of("--json", "--answer-timeout", "5m", "--", "python3", "-B"));
        arguments.addAll(List.of(program));
        return Checkout.espalier(arguments.toArray(String[]::new));
    }

    private JsonNode fuzz(int status, String options, String... program) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("fuzz", "--out", "" + folder));
        // Each node is a process to start, and the longest run takes a minute. ReachTest goes further.
        arguments.addAll(List.of("--nodes", "10", "--rounds", "300"));
        arguments.addAll(List.of(options.split(" ", -1)));
        Ran ran = drive(arguments, program);
        assertThat(ran.status()).as("%s", ran).isEqualTo(status);
        return ran.json();
    }

    @OnlyInCi
    @Test
    void itPassesInAMixedTree() throws IOException {
        JsonNode verdict = fuzz(0, "--mixed --runs " + (Checkout.FULL ? 1_000 : 100), RUNTIME);
        assertThat(verdict.get("checked").toString()).contains("Barrier", "OneOutcome", "Blame", "Independence");
    }

    @Test
    void aMixedTreeRefusesAnEarlierWireVersionByName() {
        String script =
                "import sys; sys.path[0] = sys.argv[1]; import runtime; runtime.DECLARATION['wire'] = 1; runtime.serve()";
        Ran ran = drive(List.of("fuzz", "--mixed", "--out", "" + folder), "-c", script, "" + PYTHON);
        assertThat(ran.status()).as("%s", ran).isEqualTo(2);
        assertThat(ran.toString()).contains("but this one has wire version 1");
    }

    @Test
    @OnlyInCi
    void itPassesAlone() throws IOException {
        for (int seed = 2; seed <= ReachTest.SEEDS; seed++) {
            fuzz(0, "--seed " + seed, RUNTIME);
        }
        JsonNode verdict = fuzz(0, "--seed 1", RUNTIME);
        assertThat(verdict.get("maxima").get("nodes").asInt()).isEqualTo(10);
        assertThat(verdict.get("warnings")).isEmpty();
        assertThat(verdict.get("unchecked"))
                .extracting(JsonNode::asText)
                .containsExactly("OnceInOrder", "AllOrLost", "OneOrder");
        assertThat(verdict.get("faults")).allMatch(runs -> runs.asInt() > 0);
    }

    @Test
    void itAgreesWithTheVectors() {
        Ran ran = Checkout.run(List.of("python3", "-B", "-m", "unittest", "discover", "-s", "" + PYTHON));
        assertThat(ran.status()).as(ran.err()).isZero();
        assertThat(ran.err()).containsPattern("Ran [1-9]\\d* tests");
    }

    @TestFactory
    @OnlyInCi
    Stream<DynamicTest> eachBrokenVariantIsCaughtByItsGuarantee() {
        List<String[]> variants = Checkout.run(List.of("python3", "-B", BROKEN, "--list"))
                .out()
                .lines()
                .map(line -> line.split(" ", -1))
                .toList();
        assertThat(variants).hasSizeGreaterThanOrEqualTo(8);
        return variants.stream().map(variant -> dynamicTest(variant[0], () -> assertCaught(variant[0], variant[1])));
    }

    private void assertCaught(String variant, String guarantee) throws IOException {
        for (int seed = 1; seed <= ReachTest.SEEDS; seed++) {
            assertCaught(variant, guarantee, seed);
        }
    }

    private void assertCaught(String variant, String guarantee, int seed) throws IOException {
        // A bug may break other guarantees too, and which comes first depends on the seed.
        JsonNode verdict = fuzz(1, "--runs 200 --seed " + seed + " --only " + guarantee, BROKEN, variant);
        assertThat(verdict.get("property").asText()).as("%s", verdict).isEqualTo(guarantee);
        assertThat(verdict.get("steps").asInt()).as(variant).isLessThanOrEqualTo(10);
        Ran again = drive(List.of("replay", verdict.get("schedule").asText()), BROKEN, variant);
        assertThat(again.json().get("reason")).isEqualTo(verdict.get("reason"));
        System.out.printf(
                "%-24s %-17s run %3s, %2s steps%n", variant, guarantee, verdict.get("runs"), verdict.get("steps"));
    }

    @Test
    @OnlyInCi
    void aProgramThatExitsOnALargePayloadIsShrunkToTheLeastOne() throws IOException {
        String overflow = "    def on_enter(self, request):\n";
        Path file = Files.writeString(
                folder.resolve("fence.py"),
                Checkout.edit(guide().get(0), overflow, overflow + "        assert len(request['data']) <= 300\n"));
        JsonNode verdict = fuzz(3, "--seed 1", "" + file);
        assertThat(verdict.get("reason").asText()).contains("exited with status 1");
        assertThat(verdict.get("steps").asInt()).isOne();
        assertThat(Path.of(verdict.get("schedule").asText())).content().endsWith(" 301\n");
    }

    @Test
    @OnlyInCi
    void aVerdictSaysHowFarTheRunsWentAndWhatADeclarationLeavesOut() throws IOException {
        Path file = Files.writeString(
                folder.resolve("fence.py"), Checkout.edit(guide().get(0), "faults=FAULTS", "needs='every-member'"));
        Ran ran = Checkout.espalier(
                "fuzz",
                "--runs",
                "24",
                "--rounds",
                "9",
                "--bytes",
                "99",
                "--answer-timeout",
                "5m",
                "--",
                "python3",
                "" + file);
        assertThat(ran.out())
                .contains("as the program declares \"needs\":\"every-member\"", "once a group has lost any member")
                .contains("The most in any run: nodes ", ", rounds 9, payload 99 bytes, clock ");
    }

    private static List<String> guide() {
        return Pattern.compile("(?s)```python\n(.*?)```")
                .matcher(Checkout.read(Checkout.ROOT.resolve("docs/runtimes.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /** The guide's first program, its failure under more faults, and its mended form. */
    @OnlyInCi
    @Test
    void theGuideWorksAsWritten() throws IOException {
        List<String> blocks = guide();
        Path file = folder.resolve("fence.py");
        Files.writeString(file, blocks.get(0));
        fuzz(0, "--runs 30", "" + file);

        String bolder = Checkout.edit(blocks.get(0), "FAULTS = []", "FAULTS = [\"reorder\", \"duplicate\"]");
        Files.writeString(file, bolder);
        assertThat(fuzz(1, "--seed 1", "" + file).get("property").asText()).isEqualTo("ExactData");

        String handler = "    def on_receive(self, request):\n        message = request[\"message\"]\n";
        assertThat(blocks.get(1)).startsWith(handler);
        Files.writeString(file, Checkout.edit(bolder, handler, blocks.get(1)));
        fuzz(0, "--runs " + (Checkout.FULL ? 1_000 : 60), "" + file);
    }
}
