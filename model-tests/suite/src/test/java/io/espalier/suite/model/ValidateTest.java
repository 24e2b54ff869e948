package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.Validation;
import io.espalier.kit.history.History;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Histories as files, and what the command says of them. */
class ValidateTest {
    private static final String HEADER = Histories.header(false);

    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    /** Returns rounds of group t in which every node enters, and then every node completes. */
    private static List<String> healthy(int rounds) {
        return Histories.lines(
                false,
                IntStream.rangeClosed(1, rounds)
                        .mapToObj(round -> ("0 enter t # a#; 1 enter t # b#; 2 enter t # c#; 0 completed t # a#,b#,c#;"
                                        + "1 completed t # a#,b#,c#; 2 completed t # a#,b#,c#")
                                .replace("#", "" + round))
                        .collect(Collectors.joining(";")));
    }

    @Test
    void aReleaseWithOneChildMissingIsNamedByLine() throws IOException {
        List<String> lines = healthy(67);
        lines.set(214, lines.get(214).replace(",\"c36\"", ""));
        Ran ran = Checkout.espalier("validate", "--json", "" + write("run.jsonl", String.join("\n", lines)));
        JsonNode verdict = ran.json();
        assertThat(ran.status()).isEqualTo(1);
        assertThat(List.of("verdict", "property", "line", "node", "allowed"))
                .extracting(field -> verdict.get(field).asText())
                .containsExactly("violation", "ExactData", "215", "0", "one entry for each of the 3 members");

        Ran missing = Checkout.espalier("validate", "" + folder.resolve("none.jsonl"));
        assertThat(missing.status()).isEqualTo(2);
        assertThat(missing.err()).contains("none.jsonl: no such file");
    }

    @Test
    void eachNodesOwnLogIsEnoughAsAnyEditorSavesIt() throws IOException {
        List<String> lines = healthy(20);
        List<Path> files = new ArrayList<>(List.of(write("supervisor", HEADER + "\n{\"node\":1,\"event\":\"crash\"}")));
        for (int node = 2; node >= 0; node--) {
            String own = "{\"node\":" + node;
            String ending = List.of("\r\n", "\n \n", "\r").get(node);
            files.add(write(
                    "node" + node,
                    "\uFEFF" + HEADER + ending
                            + lines.stream()
                                    .filter(line -> line.startsWith(own))
                                    .collect(Collectors.joining(ending))));
        }
        Validation validation = Validation.of(files, false);
        assertThat(validation.rejection()).isEmpty();
        assertThat(validation.completedRounds()).isEqualTo(20);
        assertThat(validation.unchecked())
                .containsKeys("NoNeedlessAbort", "Blame", "OneOrder")
                .doesNotContainKeys("Barrier", "ExactData", "OneOutcome", "EveryCallReturns");
    }

    @Test
    void theStoryOfAnEarlyExitEndsBeforeTheLateMemberEnters() throws IOException {
        List<String> lines = Histories.lines(
                false, "skew 0; 1 enter w 1 @5000000; 1 completed w 1 @6000000; 0 enter w 1 @1; 0 completed w 1 @2");
        Validation validation = Validation.of(List.of(write("h", String.join("\n", lines))), false);
        assertThat(validation.story().get().moments()).extracting("node").containsExactly(0, 0);
        assertThat(validation.rejection().orElseThrow().explain())
                .contains("h:5: violates Barrier", "node 1 enters it only 5.0 ms later", "no outcome yet.");
    }

    @Test
    void aVerdictSaysInHowManyRoundsBarrierWasChecked() throws IOException {
        List<String> lines = healthy(2);
        lines.addAll(Histories.lines(false, "0 enter w 1; 0 completed w 1; 1 enter w 1; 1 completed w 1"));
        // Without a clock in the header, a logger's own time is one more unknown field.
        lines.replaceAll(line -> line.replace("\"event\"", "\"time\":\"12:00\",\"event\""));
        Ran ran = Checkout.espalier("validate", "" + write("h", String.join("\n", lines)));
        assertThat(ran.status()).isZero();
        assertThat(ran.out()).contains("Completed rounds: 3.", "Barrier was checked in only 2 of them");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"monotonic\"", "0", "{\"source\":\"ntp\"}"})
    void aClockOfTheWritersOwnIsIgnoredAndChecksNoBarrier(String clock) throws IOException {
        List<String> lines =
                Histories.lines(false, "0 enter w 1 @1; 0 completed w 1 @2; 1 enter w 1 @3; 1 completed w 1 @4");
        lines.set(0, lines.get(0).replace("\"version\"", "\"clock\":" + clock + ",\"version\""));
        Validation validation = Validation.of(List.of(write("h", String.join("\n", lines))), false);
        assertThat(validation.rejection()).isEmpty();
        assertThat(validation.unchecked()).containsKey("Barrier");
    }

    @Test
    void theExampleOfTheDocsIsValid() throws IOException {
        String page = Checkout.read(Checkout.ROOT.resolve("docs/histories.md"));
        String example = page.substring(page.indexOf("```json") + 7, page.indexOf("```\n\n## Format"));
        Validation validation = Validation.of(List.of(write("example", example)), false);
        assertThat(validation.rejection()).isEmpty();
        assertThat(validation.events()).isEqualTo(7);
    }

    @Test
    void dataIsComparedAsValuesAndNotAsText() throws IOException {
        String call = "{\"node\":0,\"group\":\"g\",\"round\":1.0,\"event\":";
        String start = "{\"format\":\"espalier-history\",\"version\":1,\"groups\":{\"g\":[0]}}\n" + call
                + "\"enter\",\"data\":{\"a\":1.0,\"b\":[2]}}\n" + call + "\"completed\",\"data\":";
        assertThat(Validation.of(List.of(write("same", start + "[{\"b\":[2],\"a\":1}]}")), false)
                        .rejection())
                .isEmpty();
        assertThat(Validation.of(List.of(write("other", start + "[{\"b\":[2],\"a\":\"1\"}]}")), false)
                        .rejection())
                .isPresent();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            h:1: the file is empty                      | ``
            h:1: the history has no events              | @
            h:1: the history has no events              | @~{"node":0,"event":"crash"}
            h:1: the first line must be a header        | {"node":0,"event":"crash"}
            h:1: this release cannot read history       | {"format":"espalier-history","version":2}
            h:1: group 'g' must have 1 to               | {"format":"espalier-history","version":1,"groups":{"g":[]}}
            h:2: this header differs                    | @~{"format":"espalier-history","version":1}
            h:3: not a whole line of JSON               | @~~{"node":0,"event":"ent
            h:2: a number is out of all range           | @~{"data":1e99999999999}
            h:2: not a JSON object                      | @~[]
            h:2: there is no event 'entered'            | @~{"node":0,"event":"entered"}
            h:2: there is no group 'x'                  | @~{"node":0,"event":"enter","group":"x","round":1}
            h:2: node 2 is not in group 'w'             | @~{"node":2,"event":"enter","group":"w","round":1}
            h:2: "round" is missing                     | @~{"node":0,"event":"enter","group":"w"}
            h:2: "round" has -1                         | @~{"node":0,"event":"enter","group":"w","round":-1}
            h:2: "round" has 1.5                        | @~{"node":0,"event":"enter","group":"w","round":1.5}
            h:2: "round" has 9223372036854775808        | @~{"node":0,"event":"enter","group":"w","round":9223372036854775808}
            h:2: "data" has "ab" in place of an array   | @~{"node":0,"event":"completed","group":"w","round":1,"data":"ab"}
            h:1: "skew" has -1                          | {"format":"espalier-history","version":1,"clock":{"skew":-1}}
            h:2: this header differs                    | @~%
            h:2: "time" has 0.5                         | %~{"node":0,"event":"enter","group":"w","round":1,"time":0.5}
            h:3: "time" is earlier than when node 0     | %~{"node":0,"event":"enter","group":"w","round":1,"time":2}~{"node":0,"event":"unknown","group":"w","round":1,"time":1}
            h:3: node 0 has crashed at line 2           | @~{"node":0,"event":"crash"}~{"node":0,"event":"broadcast"}
            """)
    void badInputIsNamedByLine(String message, String text) throws IOException {
        String timed = Histories.lines(false, "skew 0").get(0);
        Path file = write("h", text.replace("@", HEADER).replace("%", timed).replace('~', '\n'));
        assertBad(file, message);
    }

    @Test
    void soAreOtherEncodingsAndEndlessLines() throws IOException {
        assertBad(Files.writeString(folder.resolve("h"), HEADER, StandardCharsets.UTF_16), "h:1: not UTF-8");
        assertBad(write("h", HEADER + "\n" + " ".repeat(17 << 20)), "h:2: a line is longer than");
    }

    private static void assertBad(Path file, String message) {
        assertThatThrownBy(() -> Validation.of(List.of(file), false))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Told(r, "completed") = {} | 0 enter w 1; 1 enter w 1; 0 completed w 1; 1 aborted w 1
            Entered(r) = Member       | skew 0; 0 enter w 1 @1; 0 completed w 1 @2; 1 enter w 1 @3; 1 completed w 1 @4
            """)
    void theVerdictIsTheServiceSpecs(String rule, String shorthand) {
        History broken = Histories.of(false, shorthand);
        Model real = Models.of("History", "History", "History");
        Model lax = real.withFile(
                "FenceService.tla",
                Checkout.edit(real.files().get("FenceService.tla"), "/\\ " + rule + "\n", "/\\ TRUE\n"));
        try (ServiceSpecs specs = new ServiceSpecs(lax)) {
            assertThat(broken.judge(specs).violation()).isEmpty();
        }
    }
}
