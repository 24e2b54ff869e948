package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.cli.Main;
import io.espalier.kit.api.Schedule;
import io.espalier.suite.Project.Ran;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One line of the real core is made wrong, and the fuzzer must find it and shrink it. */
@OnlyInCi
class FuzzFindsBugsTest {
    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '#', textBlock = """
            stale-round         # Barrier|ExactData|Recovery # fence/TreeFence     # message.round() < tally.round || news # news
            no-second-poll      # Recovery          # fence/TreeFence     # if (contributionWentMissing) { # if (false) {
            no-second-decision  # Recovery          # fence/TreeFence     # if (message.decided() < news.decided()) { # if (false) {
            lost-child-counts   # Barrier|ExactData|Recovery # fence/TreeFence # tally.got.removeIf(lost::contains); # ;
            stale-deadline      # NoNeedlessAbort   # fence/TreeFence     # long round) {\\n        if (call.round == round && call.isWaiting()) {\\n            call.phase # long round) { if (call.isWaiting()) { call.phase
            relay-blamed        # Blame             # fence/Census        # node -> heard.contains(layout.parent(node, lost)) # node -> true
            letter-twice        # OnceInOrder       # routing/Courier     # letter.number() == delivered # letter.number() <= delivered
            no-second-letter    # OnceInOrder|AllOrLost # routing/Courier # stream.sent = stream.settled; # ;
            early-ack           # AllOrLost         # broadcast/Broadcast # new Ack(settled, delivered, query.number()) # new Ack(delivered, delivered, query.number())
            broadcast-twice     # OneOrder          # broadcast/Broadcast # cast.number() == delivered + 1 # cast.number() <= delivered + 1
            orphans-forgotten   # AllOrLost         # broadcast/Broadcast # lost = adopt.lost();\\n            regroup(); # lost = adopt.lost(); lost.forEach(followers::remove);
            second-seal         # AllOrLost         # daemon/Clerk        # sealed.add(group) ? # true ?
            release-unsealed    # NoNeedlessAbort   # daemon/Fences       # fence.decided() < round # false
            """)
    void itIsFoundAndShrunkToAFewSteps(String bug, String properties, String file, String right, String wrong)
            throws IOException {
        String classPath = Project.classPathWith(folder, file, right.replace("\\n", "\n"), wrong);
        Ran ran = Project.java(
                classPath, Main.class.getName(), "fuzz", "--runs", "100000", "--out", "" + folder, "--json");
        assertThat(ran.status()).as("%s", ran).isEqualTo(1);
        JsonNode found = ran.json();
        assertThat(found.get("property").asText()).matches(properties);
        Path saved = Path.of(found.get("schedule").asText());
        assertThat(Schedule.read(saved).size())
                .isEqualTo(found.get("steps").asInt())
                .isLessThanOrEqualTo(30);
        assertThat(Schedule.read(saved).violation()).as("on the real core").isEmpty();
        assertThat(found.get("replay").asText()).isEqualTo("./espalier replay " + saved);

        Path stored = Project.ROOT.resolve("model-tests/suite/src/test/resources/schedules/" + bug + ".schedule");
        Ran replayed = Project.java(classPath, Main.class.getName(), "replay", "" + stored, "--json");
        assertThat(replayed.json().path("property").asText())
                .as("the stored schedule still shows the bug")
                .matches(properties);
        System.out.printf(
                "%-20s %-16s run %5s, %5s s, %2s steps%n",
                bug, found.get("property").asText(), found.get("runs"), found.get("seconds"), found.get("steps"));
    }

    @Test
    void aFailureIsToldDrawnAndReportedToCi() throws Exception {
        String classPath = Project.classPathWith(
                folder, "routing/Courier", "letter.number() == delivered", "letter.number() <= delivered");
        Path out = folder.resolve("it's out");
        Ran ran = Project.java(
                classPath,
                Main.class.getName(),
                "fuzz",
                "--out",
                "" + out,
                "--junit",
                "" + folder.resolve("ci/fuzz.xml"));
        assertThat(ran.out())
                .contains("Violated OnceInOrder", "./espalier replay '" + folder + "/it'\\''s out/OnceInOrder-");
        assertThat(out).isDirectoryContaining("glob:**.schedule").isDirectoryContaining("glob:**.html");
        assertThat(Project.xpath(folder.resolve("ci/fuzz.xml"), "/testsuite[@failures=1]/testcase/failure"))
                .contains("espalier-schedule 1");
    }
}
