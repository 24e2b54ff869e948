package io.espalier.suite.launch;

import static io.espalier.suite.launch.ProbeLaunchersTest.probe;
import static io.espalier.suite.launch.ProbeLaunchersTest.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.suite.support.Job;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The probe on launchers that misbehave. Whatever they do, it ends, and leaves nothing behind. */
class ProbeFaultsTest {
    private static final String FAULTY = " -- " + TestCluster.resource("faulty-launcher.py") + " ";

    @TempDir
    Path folder;

    private TestCluster cluster;

    @BeforeEach
    void open() throws IOException {
        cluster = TestCluster.open(folder, Prerequisite.PYTHON);
    }

    @AfterEach
    void nothingIsLeft() {
        try (TestCluster used = cluster) {
            if (used != null) {
                used.assertNothingIsLeft();
            }
        }
    }

    @Test
    void aBarrierThatFailsOnlyOnceIsCaught() {
        Job job = cluster.start(probe("--only barrier --delay 1s" + FAULTY + "early"))
                .endsWith(1);
        assertThat(job.out())
                .contains("Probed 2 ranks on one host through PMI-1.")
                .contains("violates Barrier: node 1 completes round 2 of group 'world', but node 0 enters it only");
        assertThat(cluster.sh("ls -A espalier-probe").lines()).containsExactly("history.jsonl", "violation.html");
    }

    @OnlyInCi
    @ParameterizedTest
    @CsvSource({
        "truncate, --only large, ExactData",
        "error, --only barrier, NoNeedlessAbort",
        "hang, --timeout 4s, EveryCallReturns"
    })
    void aPlantedFaultIsNamed(String fault, String options, String property) throws IOException {
        JsonNode verdict = verdict(cluster, 1, options + FAULTY + fault);
        assertThat(verdict.get("property").asText()).isEqualTo(property);
    }

    @OnlyInCi
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            -- true                                                      | exited with status 0, and no rank has joined
            -- ./missing                                                 | cannot start ./missing
            -- env                                                       | offers no PMI
            -- env ESPALIER_PROBE_SECRET=wrong                           | exited with status 3, and no rank has joined
            --start-timeout 1s -- sh -c 'setsid sleep 999 & sleep 999'   | after 1 s, no rank has joined
            @twins                                                       | started rank 0 twice
            @kill                                                        | rank 0 failed: it has ended
            --timeout 4s @stop                                           | rank 1 stopped answering
            """)
    void aJobThatBreaksIsNeitherPassedNorBlamed(String arguments, String reason) throws IOException {
        JsonNode verdict = verdict(cluster, 3, arguments.replace("@", FAULTY));
        assertThat(verdict.get("verdict").asText()).isEqualTo("none");
        assertThat(verdict.get("reason").asText()).contains(reason);
    }

    @Test
    @OnlyInCi
    void aProbeThatIsKilledTakesItsJobAlongAndNeverShowedItsSecret() {
        Job job = cluster.start(probe(FAULTY + "hang")).awaitErr("hanging");
        String secret = cluster.sh("grep -hsz ^ESPALIER_PROBE_SECRET= /proc/$(pgrep -f '^/usr/bin/python3')/environ")
                .replaceAll(".*=|\0", "");
        assertThat(secret).hasSize(64);
        assertThat(cluster.sh("ps -eww -o args")).contains("ProbeRank").doesNotContain(secret);
        job.signal("KILL");
    }

    @OnlyInCi
    @ParameterizedTest
    @CsvSource({"--delay 0s, more than 0", "--address 192.0.2.1, not an address of this host"})
    void badOptionsStartNothing(String options, String message) {
        assertThat(cluster.start(probe(options + " -- touch started"))
                        .endsWith(2)
                        .err())
                .contains(message);
        assertThat(cluster.file("started")).doesNotExist();
    }
}
