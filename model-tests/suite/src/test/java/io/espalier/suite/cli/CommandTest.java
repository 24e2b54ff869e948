package io.espalier.suite.cli;

import static io.espalier.suite.support.Checkout.espalier;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.kit.api.ModelCheck;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.OnlyInCi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandTest {
    private static final String COUNTER = """
            ---- MODULE Counter ----
            EXTENDS Integers
            VARIABLE x
            Init == x = 0
            Next == x' = (x + 1) % 5
            Small == x < 5
            Tiny == x < 3
            ====
            """;

    @TempDir
    Path folder;

    @Test
    void treeGivesParentsAndChildren() {
        assertThat(espalier("tree", "--shape", "radix:2", "--nodes", "5", "--json")
                        .out())
                .isEqualToIgnoringNewLines("{\"parents\":[-1,0,0,1,2],\"children\":[[1,2],[3],[4],[],[]]}");
    }

    @Test
    void treeRepairsRoutesAndDraws() {
        String tree = "tree --shape radix:2 --nodes 7 --lost 1 --route 3,4";
        assertThat(espalier((tree + " --json").split(" ", -1)).out())
                .isEqualToIgnoringNewLines("{\"parents\":[-1,null,0,0,2,0,2],"
                        + "\"children\":[[2,3,5],null,[4,6],[],[],[],[]],\"route\":[3,0,2,4]}");
        assertThat(espalier(tree.split(" ", -1)).out()).isEqualToIgnoringNewLines("3 -> 0 -> 2 -> 4");
        assertThat(espalier((tree + " --dot").split(" ", -1)).out())
                .startsWith("digraph tree {")
                .contains("0 -> 3 [style=dashed, color=red];", "0 -> 5 [style=dashed];", "2 -> 6;")
                .doesNotContain("-> 1", "1 ->");
    }

    @Test
    void aTreeWithoutItsRootHasNoNodesInJson() {
        Ran ran = espalier("tree", "--shape", "flat", "--nodes", "2", "--lost", "0", "--json");
        assertThat(ran.status()).isEqualTo(1);
        assertThat(ran.out()).isEqualToIgnoringWhitespace("{\"parents\":[null,null],\"children\":[null,null]}");
    }

    @ParameterizedTest
    @CsvSource({"'--lost 2 --route 1,2', no route from 1 to 2: node 2 is lost", "--lost 0, ends the tree"})
    void treeSaysWhatCannotBeHad(String options, String why) {
        Ran ran = espalier(("tree --shape flat --nodes 3 " + options).split(" ", -1));
        assertThat(ran.status()).isEqualTo(1);
        assertThat(ran.err()).hasLineCount(1).contains(why);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tree --shape flat --nodes 3 --lost 3  | there is no node 3
            tree --shape flat --nodes 3 --route 1 | takes two nodes
            tree --shape ring --nodes 3        | is not a shape
            tree --shape flat --nodes 0        | from 1 to
            cluster --fault absent:8           | there is no node 8
            cluster --fault melt:1             | is not a fault
            cluster --timeout 5                | is not a duration
            cluster --nodes 100000             | from 1 to 128
            cluster --trace /no/such/dir/trace | /no/such/dir/trace
            check no-such-model                | there is no model
            check Missing.tla                  | Missing.tla: no such file
            check --nodes 99                   | 1 to 8 nodes
            check --tla2tools missing.jar      | missing.jar: no such file
            validate missing.jsonl             | missing.jsonl: no such file
            fuzz --runs 0                      | at least 1
            replay missing.schedule            | missing.schedule: no such file
            simulate --nodes 2000001           | 1 to 2000000 nodes
            simulate --nodes 99999 --shape radix:1 --bytes 1 | too deep
            frobnicate                         | frobnicate
            """)
    void badInputGivesOneLineNamingTheCause(String command, String cause) {
        Ran ran = espalier(command.split(" ", -1));
        assertThat(ran.status()).isEqualTo(2);
        assertThat(ran.out()).isEmpty();
        assertThat(ran.err()).hasLineCount(1).contains(cause);
    }

    @Test
    void aWitnessPassesByFailing() throws IOException {
        Ran ran = espalier("check", "fence-1", "witness-early", "--json");
        assertThat(ran.status()).isZero();
        JsonNode models = ran.json().get("models");
        assertThat(models.findValuesAsText("result")).containsExactly("holds", "violated");
        assertThat(models.findValuesAsText("expected")).containsExactly("holds", "violated");
        assertThat(models.get(0).get("states").asLong()).isPositive();
    }

    @OnlyInCi
    @Test
    void checkTakesAUsersBounds() throws IOException {
        Ran ran = espalier("check", "--shape", "binomial", "--nodes", "2", "--rounds", "1", "--json");
        assertThat(ran.status()).as(ran.err()).isZero();
        assertThat(ran.json().findValuesAsText("result")).isNotEmpty().containsOnly("holds");
    }

    @OnlyInCi
    @ParameterizedTest
    @CsvSource({"Small, 0, 5 states", "Tiny, 1, violates Tiny", "Missing, 2, Missing"})
    void checkTakesAUsersSpecAsAWindowsEditorSavesIt(String invariant, int status, String said) throws IOException {
        Path spec = Files.writeString(folder.resolve("Counter.tla"), "\uFEFF" + COUNTER.replace("\n", "\r\n"));
        Path config =
                Files.writeString(folder.resolve("my.cfg"), "\uFEFFINIT Init\r\nNEXT Next\r\nINVARIANT " + invariant);
        Ran ran = espalier("check", spec.toString(), "--config", config.toString());
        assertThat(ran.status()).as("%s", ran).isEqualTo(status);
        assertThat(ran.out() + ran.err()).contains(said);
    }

    @OnlyInCi
    @Test
    void aUsersSpecCanBeCheckedFromATestAndReportedToCi() throws Exception {
        Path spec = Files.writeString(folder.resolve("Counter.tla"), COUNTER);
        Path small = Files.writeString(folder.resolve("small.cfg"), "INIT Init NEXT Next INVARIANT Small");
        Path tiny = Files.writeString(folder.resolve("tiny.cfg"), "INIT Init NEXT Next INVARIANT Tiny");
        assertThat(ModelCheck.of(spec, small).assertHolds()).isEqualTo(5);
        assertThat(ModelCheck.named("witness-early").assertHolds()).isPositive();
        assertThatThrownBy(ModelCheck.of(spec, tiny)::assertHolds)
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("x = 0", ">   4  x = 3", "Violated Tiny");

        Path report = folder.resolve("check.xml");
        assertThat(espalier("check", "" + spec, "--config", "" + tiny, "--junit", "" + report)
                        .status())
                .isEqualTo(1);
        assertThat(Checkout.xpath(report, "/testsuite[@failures=1]/testcase[@name='Counter']/failure/@message"))
                .isEqualTo("violates Tiny");
    }

    @Test
    void aSpecThatOnlyBorrowsOurNamesStillGetsItsVerdictAndStory() throws IOException {
        Path spec = Files.writeString(folder.resolve("Odd.tla"), """
                ---- MODULE Odd ----
                EXTENDS Integers, TLC
                VARIABLES layout, node, net, crashed
                Init == layout = 0 /\\ node = 0 /\\ net = 0 /\\ crashed = 0
                Next == Assert(node < 1, "too far") /\\ node' = node + 1 /\\ UNCHANGED <<layout, net, crashed>>
                ====
                """);
        Path config = Files.writeString(folder.resolve("Odd.cfg"), "INIT Init NEXT Next");
        Ran ran = espalier("check", "" + spec);
        assertThat(ran.status()).as("%s", ran).isEqualTo(1);
        assertThat(ran.out()).contains("node = 1", "Violated Assert");
        assertThat(espalier("check", "" + spec, "--html", "" + config).err()).contains("would overwrite an input");
    }

    @Test
    void aSpecThatDoesNotParseIsBadInputWithItsLine() throws IOException {
        Path spec = Files.writeString(folder.resolve("Counter.tla"), COUNTER.replace("x = 0", "y = 0"));
        Files.writeString(folder.resolve("Counter.cfg"), "INIT Init\nNEXT Next\n");
        Ran ran = espalier("check", spec.toString());
        assertThat(ran.status()).isEqualTo(2);
        assertThat(ran.err()).hasLineCount(1).contains("line 4");
    }

    @OnlyInCi
    @Test
    void checkRunsTheTlcThatItIsGiven() throws Exception {
        Path real = Path.of(Class.forName("tlc2.TLC")
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path copy = Files.copy(real, folder.resolve("tla2tools.jar"));
        Ran given = espalier("check", "fence-no-timer", "--json", "--tla2tools", copy.toString());
        Ran bundled = espalier("check", "fence-no-timer", "--json");
        assertThat(given.json().findValue("states")).isEqualTo(bundled.json().findValue("states"));
        assertThat(given.status()).isZero();

        Path notTlc = Files.writeString(folder.resolve("other.jar"), "not a jar");
        assertThat(espalier("check", "fence-1", "--tla2tools", notTlc.toString())
                        .status())
                .isEqualTo(3);
    }
}
