package io.espalier.suite.sim;

import static io.espalier.suite.support.Checkout.espalier;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.kit.BadInputException;
import io.espalier.kit.api.Schedule;
import io.espalier.kit.check.Situation;
import io.espalier.kit.sim.NodeTarget;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Run;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The schedule format, and the commands that run the simulator. */
class ScheduleTest {
    private static final String CLEAN = """
            espalier-schedule 1
            nodes 2
            enter 1 0 1 4
            duplicate contribution 1 0
            deliver contribution 1 0
            """;

    @TempDir
    Path folder;

    /** The value changes with the generator and the protocols, and must not change with the machine or the JDK. */
    @Test
    void aSeedGivesTheSameRunsEverywhere() {
        String runs = LongStream.range(0, 50)
                .mapToObj(run -> Simulator.run(NodeTarget.USUAL, NodeTarget.USUAL.recipe(7, run), Observer.NONE)
                        .script()
                        .text())
                .collect(Collectors.joining());
        assertThat(runs.hashCode()).isEqualTo(-2126101031);
    }

    @Test
    void aScheduleAsPeopleTypeItIsTheSame() {
        String typed = "\uFEFF"
                + CLEAN.replace(" ", " \t").replace("\n", "\u00A0 \r\n\r\n  ").strip();
        assertThat(Schedule.parse(typed)).hasToString(Schedule.parse(CLEAN).toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            espalier-schedule 1 | {}                   | :1: a schedule starts with
            espalier-schedule 1 | espalier-schedule 2  | :1: this release cannot read schedule version 2
            nodes 2             | nodes 999            | :2: '999' is not a number from 1 to 256
            nodes 2             | shape ring           | :2: 'ring' is not a shape
            nodes 2             | window 1             | :3: 'nodes' is not set
            enter 1 0 1 4       | nodes 3              | :3: 'nodes' is set twice
            enter 1 0 1 4       | enter 2 0 2          | :3: there is no node 2 among 2
            enter 1 0 1 4       | enter 1 0            | :3: 'enter' takes 3 to 4 numbers
            enter 1 0 1 4       | enter 1 0 1 16777217 | :3: '16777217' is not a number from 0 to 16777216
            enter 1 0 1 4       | enter 1 4096 1       | :3: '4096' is not a number from 0 to 4095
            enter 1 0 1 4       | families 5           | :3: '5' is not a number from 1 to 4
            enter 1 0 1 4       | melt 1               | :3: there is no step or setting 'melt'
            duplicate contribution | drop parcel       | :4: there is no such kind of message
            """)
    void aBadLineIsNamed(String right, String wrong, String why) {
        assertThatThrownBy(() -> Schedule.parse(CLEAN.replace(right, wrong)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(why);
    }

    @Test
    void everyNewerSettingAndStepIsWrittenAsItWasRead() {
        String text = """
                window-bytes 8
                hold 300
                inbox 300
                families 2
                program 7

                drop mark 0 1
                cut 0 3
                slow 1 0 250
                restart 1
                pause 1
                resume 1
                open 0 1 0 1
                step 0
                callback 1
                fire 0
                idle
                idle 250
                enter 0 0 0 16777216
                send 0 1 0 259
                broadcast 1 65537
                groups 260
                rounds 65540
                clock 4294967
                patience 36000000
                outage 1 4000000
                """;
        Schedule schedule = Schedule.parse("espalier-schedule 1\nnodes 2\n" + text);
        assertThat(schedule.toString()).endsWith(text);
        assertThatThrownBy(schedule::violation).hasMessageContaining("give it to Simulation.replay");
    }

    @Test
    void anIdleHourHasEveryHeartbeatAndLosesNobody() {
        Script hour = Script.parse("hour", "espalier-schedule 1\nnodes 8\n" + "wait 4000\n".repeat(900));
        Run run = Simulator.run(NodeTarget.USUAL, hour, Set.of(), Observer.NONE);
        assertThat(run.violation()).isEmpty();
        assertThat(run.reached()).doesNotContain(Situation.SILENCE_DETECTED);
        assertThat(run.deliveries()).as("two beats on each of 7 edges").isGreaterThan(3600 * 4 * 14L);
    }

    @Test
    void theStepsOfUsersProgramsAreSkippedWhereThereAreNone() {
        Script script = Script.parse("steps", "espalier-schedule 1\nnodes 2\nidle 500\nstep 0\ncallback 1\nfire 0\n");
        assertThat(Simulator.replay(NodeTarget.USUAL, script).script().actions())
                .isEmpty();
    }

    @Test
    void theStepsOfDrivenProgramsAreSkippedOnNodes() {
        String steps = "groups 9\nrounds 300\nclock 4294967\npatience 5000\noutage 1 5000\n";
        Script script = Script.parse("steps", "espalier-schedule 1\nnodes 2\n" + steps);
        assertThat(Simulator.replay(NodeTarget.USUAL, script).script().actions())
                .isEmpty();
    }

    @Test
    void aFloodIsRefusedAndIsNoViolation() {
        Schedule flood = Schedule.parse(
                "espalier-schedule 1\nnodes 256\nshape flat\nwindow 1000\n" + "broadcast 0\n".repeat(1000));
        assertThatThrownBy(flood::violation)
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("in flight at once");
    }

    @Test
    void anErrorDoesNotPassOnControlCharacters() throws IOException {
        Path file = Files.writeString(folder.resolve("a.schedule"), CLEAN + "\033[2J 1\n");
        assertThat(espalier("replay", file.toString()).err())
                .endsWith("a.schedule:6: there is no step or setting '?[2J'\n");
    }

    @Test
    void replayTellsTheStoryAndSaysWhatItSkipped() throws IOException {
        Path file = Files.writeString(folder.resolve("a.schedule"), CLEAN + "thaw 0\n");
        Ran ran = espalier("replay", file.toString());
        assertThat(ran.status()).isZero();
        assertThat(ran.out())
                .contains("node 0 gets contribution 1 from 1", "the network copies a contribution")
                .endsWith("Every guarantee held.\n");
        assertThat(ran.err()).contains("1 of 4 steps could not happen");

        assertThat(espalier("replay", file.toString(), "--html", file.toString())
                        .status())
                .isEqualTo(2);
        assertThat(file).content().startsWith(CLEAN);
    }

    @Test
    void fuzzReportsItsPassToCi() throws Exception {
        Path report = folder.resolve("fuzz.xml");
        JsonNode json = espalier("fuzz", "--runs", "200", "--seed", "-5", "--json", "--junit", report.toString())
                .json();
        assertThat(json.get("verdict").asText()).isEqualTo("pass");
        assertThat(json.get("runs").asInt()).isEqualTo(200);
        assertThat(json.get("deliveries").asLong()).isGreaterThan(200);
        assertThat(Checkout.xpath(report, "/testsuite[@tests=1 and @failures=0]/testcase/@name"))
                .isEqualTo("seed -5");
    }
}
