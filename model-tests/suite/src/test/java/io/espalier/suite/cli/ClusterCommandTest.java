package io.espalier.suite.cli;

import static io.espalier.suite.support.Checkout.espalier;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.cli.Main;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.OnlyInCi;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real processes over TCP, judged by the spec. */
class ClusterCommandTest {
    @OnlyInCi
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --rounds 3                                         | completed[] completed[] completed[]
            --shape radix:2 --fault absent:7                   | completed[] aborted[7] completed[]
            --shape radix:2 --fault kill:3                     | completed[] aborted[3] aborted[3]
            --shape radix:2 --fault stop:3                     | completed[] aborted[3] aborted[3]
            --nodes 4 --shape radix:1 --release direct --fault absent:0 | completed[] aborted[0] completed[]
            --nodes 3 --shape slurm:16 --bytes 0 --rounds 2 --fault kill:0 | completed[] unknown[]
            """)
    void roundsEndAsTheyShouldAndTheSpecAcceptsTheTrace(String options, String expected) throws IOException {
        Ran ran = espalier(("cluster --json " + options).split(" ", -1));
        assertThat(ran.status()).as("%s", ran).isZero();
        List<String> rounds = new ArrayList<>();
        for (JsonNode round : ran.json().get("rounds")) {
            rounds.add(round.get("outcome").asText() + round.get("blamed"));
        }
        assertThat(String.join(" ", rounds)).isEqualTo(expected);
        assertThat(ran.json().get("trace").asText()).isEqualTo("valid");
    }

    @Test
    void aRestartedRootComesBackUnderAStandby() throws IOException {
        namedRoundsEndAsTheyShould("--standbys 2 --fault restart:0", "completed4 (unknown|aborted)4 completed4");
    }

    @OnlyInCi
    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            --standbys 2 --fault kill:0                  # completed4 (unknown|aborted)4 completed3
            --standbys 2 --fault stop:0 --timeout 500ms  # completed4 unknown4 completed3
            --standbys 2 --fault absent:0 --timeout 500ms # completed4 aborted4 completed4
            --standbys 0 --fault kill:0                  # completed4 unknown4 unknown4
            --fault restart:2 --release direct           # completed4 aborted4 completed4
            """)
    void namedRoundsEndAsTheyShould(String options, String expected) throws IOException {
        Ran ran = espalier(("cluster --json --nodes 4 " + options).split(" ", -1));
        assertThat(ran.status()).as("%s", ran).isZero();
        List<String> rounds = new ArrayList<>();
        ran.json()
                .get("rounds")
                .forEach(round -> rounds.add(round.get("outcome").asText() + round.get("members")));
        assertThat(String.join(" ", rounds)).matches(expected);
        assertThat(ran.json().get("trace").asText()).isEqualTo("valid");
    }

    @ParameterizedTest
    @CsvSource({"--fault restart:0, --standbys 2 or more", "--standbys 8, from 0 to 7"})
    void standbysThatCannotWorkAreBadInput(String options, String why) {
        Ran ran = espalier(("cluster " + options).split(" ", -1));
        assertThat(ran.status()).isEqualTo(2);
        assertThat(ran.err()).contains(why);
    }

    @OnlyInCi
    @ParameterizedTest
    @CsvSource({"stop:2, nothing", "stop:2, terminate", "absent:2, kill"})
    void noProcessIsLeftBehind(String fault, String signal) throws IOException {
        Process command = new ProcessBuilder(Checkout.javaCommand(
                        Checkout.CLASS_PATH, Main.class.getName(), "cluster", "--nodes", "3", "--fault", fault))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        List<ProcessHandle> workers = new ArrayList<>();
        try (BufferedReader out = command.inputReader()) {
            assertThat(out.readLine()).startsWith("round 1");
            workers.addAll(command.children().toList());
            assertThat(out.readLine()).startsWith("round 2");
            assertThat(workers).hasSizeGreaterThanOrEqualTo(3);
            if (signal.equals("terminate")) {
                command.toHandle().destroy();
            } else if (signal.equals("kill")) {
                command.toHandle().destroyForcibly();
            }
            // Workers share the command's standard error, not its output, so this ends with the command alone.
            assertThat(out.lines().count()).isLessThan(3);
            command.onExit().join();
            for (ProcessHandle worker : workers) {
                assertThat(worker.onExit()).succeedsWithin(Duration.ofSeconds(60));
            }
        } finally {
            command.destroyForcibly();
            workers.forEach(ProcessHandle::destroyForcibly);
        }
    }

    @Test
    void theTextOutputSaysWhatHappened() {
        Ran ran = espalier("cluster", "--nodes", "2", "--timeout", "500ms", "--fault", "absent:1");
        assertThat(ran.out())
                .containsPattern("round 2 +aborted .*node 1 did not enter")
                .contains("trace accepted by the spec");
    }

    @Test
    void itRunsWithoutJna() {
        List<String> all = List.of(Checkout.CLASS_PATH.split(File.pathSeparator, -1));
        List<String> rest = all.stream()
                .filter(jar -> !Path.of(jar).getFileName().toString().startsWith("jna-"))
                .toList();
        assertThat(rest).hasSizeLessThan(all.size());
        Ran ran = Checkout.java(String.join(File.pathSeparator, rest), Main.class.getName(), "cluster", "--nodes", "2");
        assertThat(ran.status()).as("%s", ran).isZero();
        assertThat(ran.out()).contains("trace accepted by the spec");
    }
}
