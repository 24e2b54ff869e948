package io.espalier.suite.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.cli.Main;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.OnlyInCi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command on real processes, and above all on those that do not keep to the driver protocol. */
@OnlyInCi
class BrokenProgramTest {
    private static final String DONE = "echo '{\"type\":\"done\"}'";
    static final String DECLARE =
            "read -r line; echo '{\"type\":\"declare\",\"version\":1,\"protocols\":[\"fence\"]}'; " + DONE;

    @TempDir
    Path folder;

    private Ran fuzz(String patience, List<String> command) {
        List<String> arguments = new ArrayList<>(
                List.of("fuzz", "--json", "--runs", "20", "--answer-timeout", patience, "--out", "" + folder, "--"));
        arguments.addAll(command);
        return Checkout.espalier(arguments.toArray(String[]::new));
    }

    @Test
    void theAdapterPasses() throws IOException {
        Ran ran = fuzz("5m", Checkout.javaCommand(Checkout.CLASS_PATH, Main.class.getName(), "adapter"));
        assertThat(ran.status()).as("%s", ran).isZero();
        assertThat(ran.json().get("verdict").asText()).isEqualTo("pass");
        assertThat(ran.json().get("deliveries").asInt()).isPositive();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            printed what is no effect | exec cat
            exited with status 0      | exec true
            is longer than            | exec cat /dev/zero
            gave a wrong declaration  | echo '{"type":"declare","version":1,"protocols":[]}'; DONE; cat >/dev/null
            exited with status 7      | DECLARE; read -r line; exit 7
            printed over              | DECLARE; read -r line; exec yes '{"type":"send","to":0,"message":1}'
            printed more after        | DECLARE; read -r line; printf '{"type":"done"}\\n{"type":"done"}\\n'; cat >/dev/null
            printed a wrong effect    | DECLARE; read -r line; echo '{"type":"send","to":99,"message":1}'; DONE; cat >/dev/null
            """)
    void aProgramThatGivesNoVerdictDoesNotPass(String cause, String script) throws IOException {
        String expanded = script.replace("DECLARE", DECLARE).replace("DONE", DONE);
        Ran ran = fuzz("5m", List.of("sh", "-c", "echo last words >&2; " + expanded));
        assertThat(ran.status()).as("%s", ran).isEqualTo(3);
        assertThat(ran.json().get("verdict").asText()).isEqualTo("inconclusive");
        assertThat(ran.err()).contains(cause, "last words").doesNotContain("\tat ");
    }

    @Test
    void oneThatHangsIsNotLeftRunningAndNorAreItsChildren() throws IOException {
        Path ids = folder.resolve("ids");
        Ran ran = fuzz("1s", List.of("sh", "-c", "trap '' TERM; sleep 600 & echo $$ $! >\"$0\"; wait", "" + ids));
        assertThat(ran.status()).isEqualTo(3);
        assertThat(ran.err()).contains("gave no \"done\" within 1000 ms");
        for (String id : Files.readString(ids).strip().split(" ", -1)) {
            // An orphan that nobody has reaped yet is listed, but has no command any more.
            assertThat(ProcessHandle.of(Long.parseLong(id))
                            .flatMap(left -> left.info().command()))
                    .isEmpty();
        }
    }

    @Test
    void aMessageArrivesAsItWasWritten() {
        String message = "[1.0,1e0, -0.0,\"\\udc80\"]";
        String script = DECLARE + "; while read -r line; do case $line in"
                + " *'\"enter\"'*) printf '{\"message\": %s ,\"type\":\"send\",\"to\":0}\\n' \"$0\";;"
                + " *'\"receive\"'*) printf '%s' \"$line\" >&2; exit;; esac; " + DONE + "; done";
        assertThat(fuzz("5m", List.of("sh", "-c", script, message)).err()).contains("\"message\":" + message + "}");
    }

    @Test
    void oneThatDoesNothingFails() throws IOException {
        Ran ran = fuzz("5m", List.of("sh", "-c", DECLARE + "; while read -r line; do " + DONE + "; done"));
        assertThat(ran.status()).isEqualTo(1);
        assertThat(ran.json().get("property").asText()).isEqualTo("NoNeedlessAbort");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --nodes 257 -- true  | --nodes must be from 2 to 256
            --groups 0 -- true   | --groups must be from 1 to 4,095
            --rounds 0 -- true   | --rounds must be from 1 to 1,000,000
            --bytes 15 -- true   | --bytes must be from 16 to 16,777,216
            --nodes 9            | need a program
            """)
    void aBoundThatCannotBeKeptIsBadUsage(String arguments, String why) {
        Ran ran = Checkout.espalier(("fuzz " + arguments).split(" ", -1));
        assertThat(ran.status()).isEqualTo(2);
        assertThat(ran.err()).contains(why);
    }

    @Test
    void aMisspeltNeedIsRefused() {
        String declare = DECLARE.replace("[\"fence\"]", "[\"messages\"],\"needs\":\"NEEDS\"");
        assertThat(fuzz("5m", List.of("sh", "-c", declare + "; cat >/dev/null")).err())
                .contains("one of root, first-member, lowest-member, every-member, every-node");
    }

    @Test
    void aMissingCommandIsBadUsage() {
        assertThat(fuzz("1s", List.of()).status()).isEqualTo(2);
        assertThat(fuzz("1s", List.of("" + folder.resolve("none"))).err()).contains("No such file");
    }
}
