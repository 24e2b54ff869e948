package io.espalier.suite.sim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.cli.Main;
import io.espalier.kit.api.Schedule;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.NodeTarget;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.OnlyInCi;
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
            stale-round         # Barrier|ExactData|Recovery|NoNeedlessAbort # fence/TreeFence # message.round() < tally.round || news # news
            no-second-poll      # Recovery          # fence/TreeFence     # if (contributionWentMissing) { # if (false) {
            no-second-decision  # Recovery          # fence/TreeFence     # if (message.decided() < news.decided()) { # if (false) {
            lost-child-counts   # Barrier|ExactData|Recovery|NoNeedlessAbort # fence/TreeFence # tally.got.removeAll(lost); # ;
            lost-array-counts   # NoNeedlessAbort   # fence/TreeFence     # tally.data.dropArraysFrom(lost); # ;
            mismatch-completes  # ExactReduction    # fence/TreeFence     # tally.data.isMismatched(roster.size()) # false
            added-on-arrival    # ExactReduction    # fence/PartialReduction # .sorted(byLowestMember()) # .sequential()
            stale-deadline      # NoNeedlessAbort   # fence/LocalFence    # long round) {\\n        if (call.round == round && call.isWaiting()) {\\n            call.phase # long round) { if (call.isWaiting()) { call.phase
            relay-blamed        # Blame             # fence/Blame         # node -> heard.contains(layout.parent(node, lost)) # node -> true
            letter-twice        # OnceInOrder       # routing/ReliableChannel     # letter.number() == delivered # letter.number() <= delivered
            no-second-letter    # OnceInOrder|AllOrLost # routing/ReliableChannel # stream.sent = stream.settled; # ;
            early-ack           # AllOrLost         # broadcast/Broadcast # new Ack(settled, delivered, query.number()) # new Ack(delivered, delivered, query.number())
            broadcast-twice     # OneOrder          # broadcast/Broadcast # cast.number() == delivered + 1 # cast.number() <= delivered + 1
            orphans-forgotten   # AllOrLost         # broadcast/Broadcast # lost = adopt.lost();\\n            regroup(); # lost = adopt.lost(); lost.forEach(followers::remove);
            second-seal         # AllOrLost         # node/ControlPlane        # sealed.add(group) ? # true ?
            release-unsealed    # NoNeedlessAbort|CloseKeepsResults # node/Fences       # fence.decided() < round # false
            wrong-source        # OnceInOrder       # node/ControlPlane # arrive(source, parcel.rank(), parcel); # arrive(self, parcel.rank(), parcel);
            send-vanishes       # OnceInOrder       # node/Protocols # return send(ticket, send.target() # return ticket % 3 == 0 ? List.of() : send(ticket, send.target()
            false-confirmation  # OnceInOrder       # node/Protocols # return send(ticket, send.target() # return ticket % 3 == 0 ? List.of(new ProtocolEvent.Done(ticket, 0)) : send(ticket, send.target()
            cancel-ignored      # EveryCallReturns  # node/NodeCore # return calls.isWaiting(call) # return false
            no-deadline-timer   # EveryCallReturns  # node/CallTimers # outputs.add(new Output.SetTimer(timer, nanos)); # ;
            early-deadline      # NoNeedlessAbort   # node/NodeCore # Timer.deadline(call), timeoutNanos # Timer.deadline(call), timeoutNanos / 2
            no-grace-timer      # EveryCallReturns  # node/NodeCore # calls.set(Timer.grace(timer.call()), config.graceNanos()); # ;
            no-request-timer    # EveryCallReturns  # node/RequestTable # outputs.add(new Output.SetTimer(Timer.request(ticket), timeoutNanos)); # ;
            no-detector         # LossIsLearned     # membership/FailureDetector # peer.left < 0 || # false ||
            deaf-detector       # NoEarlySuspicion|NoInnocentLost # membership/FailureDetector # peer.left = lossLimit; # peer.left = Math.min(peer.left, lossLimit);
            no-inbox-limit      # InboxLimit        # node/Inbox    # return bytes >= limit; # return false;
            inbox-never-drains  # OnceInOrder|AllOrLost # node/Inbox # bytes -= weight(message); # ;
            requests-outlive-close # EveryCallReturns # node/NodeCore # requests.failAll(String.valueOf(ending)); # ;
            calls-outlive-close # EveryCallReturns  # node/NodeCore # take(protocols.end()); # ;
            silent-close        # LossIsLearned     # membership/Membership # self < size ? neighbours().union(Ranks.of(ROOT)) : Ranks.of() # Ranks.of()
            hasty-end           # NoNeedlessAbort   # node/NodeCore # ending != null && !awaitsLastDecision() # ending != null
            second-life         # OneLife           # membership/Admission # known == theirs.life() ? # true ?
            deaf-accuser        # NoInnocentLost    # membership/FailureDetector # before > half || canHear # true
            data-repeated       # Frugal            # flow/RepeatFilter # && !last.isEchoed() # && false
            no-overtaking       # EveryCallReturns  # node/CallTimers # return waiting.remove(call); # Timer timer = waiting.remove(call); if (timer != null) outputs.add(new Output.CancelTimer(timer)); return timer;
            hasty-close         # CloseKeepsResults # node/NumberedCore # if (rounds.isEmpty()) { # if (true) {
            """)
    void itIsFoundAndShrunkToAFewSteps(String bug, String properties, String file, String right, String wrong)
            throws IOException {
        String classPath = Checkout.classPathWith(folder, file, right.replace("\\n", "\n"), wrong);
        Ran ran = Checkout.java(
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

        Path stored = Checkout.ROOT.resolve("model-tests/suite/src/test/resources/schedules/" + bug + ".schedule");
        Ran replayed = Checkout.java(classPath, Main.class.getName(), "replay", "" + stored, "--json");
        assertThat(replayed.json().path("property").asText())
                .as("the stored schedule still shows the bug")
                .matches(properties);
        // The spec leaves the arithmetic out.
        if (file.matches("(fence|routing|broadcast)/(?!PartialReduction).*|membership/Membership")) {
            assertSpecRejects(classPath, "" + stored);
        }
        print(bug, found);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '#', textBlock = """
            minority-chooses  # OneRoot|OneView            # true  # term/Voters         # 2 * voters.minus(some).size() < voters.size() # !some.isEmpty()
            nothing-fetched   # AllOrLost|OneRoot|OneOrder|OneOutcome|Recovery # true # term/Handover # if (!ahead.isEmpty()) { # if (false) {
            doubt-aborted     # OneOutcome                 # true  # node/NamedProtocols # hasTakenOver ? 0 : # true ? 0 :
            request-repeated  # AllOrLost                  # false # node/OpenRequests   # unseen.remove(ticket) != null # false
            request-forgotten # AllOrLost|OneView          # false # node/NamedProtocols # requests.undone().forEach(request -> post(request)); # ;
            payload-forgotten # ExactData|NoException|NoNeedlessAbort # true # fence/MemberCall # payload = brought; # ;
            no-takeover       # OneRoot|NoInnocentLost     # true  # term/Monitor        # claims = claims.union(Ranks.of(from)); # ;
            """)
    void soIsABugOfANamedTree(String bug, String properties, boolean isInTrace, String file, String right, String wrong)
            throws IOException {
        String classPath = Checkout.classPathWith(folder, file, right, wrong);
        Ran ran = Checkout.java(
                classPath,
                Main.class.getName(),
                "fuzz",
                "--standbys",
                "2",
                "--runs",
                "20000",
                "--out",
                "" + folder,
                "--json");
        assertThat(ran.status()).as("%s", ran).isEqualTo(1);
        JsonNode found = ran.json();
        assertThat(found.get("property").asText()).matches(properties);
        String saved = found.get("schedule").asText();
        assertThat(Schedule.read(Path.of(saved)).violation())
                .as("on the real core")
                .isEmpty();
        if (isInTrace) {
            assertSpecRejects(classPath, saved);
        }
        print(bug, found);
    }

    private static void assertSpecRejects(String classPath, String schedule) {
        assertThat(Checkout.java(classPath, SpecVerdict.class.getName(), schedule)
                        .out())
                .as("the spec rejects the same run")
                .startsWith("rejected");
    }

    private static void print(String bug, JsonNode found) {
        System.out.printf(
                "%-20s %-16s run %5s, %5s s, %2s steps%n",
                bug, found.get("property").asText(), found.get("runs"), found.get("seconds"), found.get("steps"));
    }

    /** Has the spec judge the trace of a schedule. Traces show the protocols' machines, and nothing around them. */
    static final class SpecVerdict {
        private SpecVerdict() {}

        public static void main(String[] arguments) {
            Script script = Script.read(Path.of(arguments[0]));
            System.out.println(SimulatorTraceTest.rejection(
                            observer -> Simulator.run(NodeTarget.USUAL, script, Fault.tolerated(), observer))
                    .map(why -> "rejected: " + why)
                    .orElse("accepted"));
        }
    }

    @Test
    void aFailureIsToldDrawnAndReportedToCi() throws Exception {
        String classPath = Checkout.classPathWith(
                folder, "routing/ReliableChannel", "letter.number() == delivered", "letter.number() <= delivered");
        Path out = folder.resolve("it's out");
        Ran ran = Checkout.java(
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
        assertThat(Checkout.xpath(folder.resolve("ci/fuzz.xml"), "/testsuite[@failures=1]/testcase/failure"))
                .contains("espalier-schedule 1");
    }
}
