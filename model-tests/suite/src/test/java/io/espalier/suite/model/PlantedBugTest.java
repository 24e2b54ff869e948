package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.cli.Main;
import io.espalier.core.ProcessMap;
import io.espalier.node.InMemoryNetwork;
import io.espalier.node.Node;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.OnlyInCi;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both ties between spec and code fail when one line of the real core is made wrong. */
@OnlyInCi
class PlantedBugTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            replay-fence-cancel  # fence/TreeFence       # message.round() < tally.round || news # news
            replay-fence-limit   # fence/TreeFence       # send(place.parent(), report());       # ;
            replay-fence-timeout # fence/Blame           # .minus(lost).minus(heard).filter      # .minus(lost).filter
            replay-reduction-repair # fence/TreeFence    # tally.data.dropArraysFrom(lost);      # ;
            replay-membership    # membership/Membership # suspects = suspects.minus(lost);      # ;
            replay-courier-window   # routing/ReliableChannel     # 0L) + 1) {                      # 0L) + 1 || letter.number() == 1) {
            replay-courier-repair   # routing/ReliableChannel     # stream.sent = stream.settled;   # ;
            replay-broadcast-repair # broadcast/Broadcast # mark = Math.min(mark, follower.acked); # ;
            replay-broadcast-growth # broadcast/Broadcast # settled = cast.number() - 1;    # ;
            replay-gate             # fence/EarlyMessageBuffer          # arrival.group() > newest &&     # true &&
            replay-consensus        # term/Consensus # promise.voted() > best # false
            replay-monitor          # term/Monitor   # claims = claims.union(Ranks.of(from)); # ;
            replay-handover         # term/Handover  # asked.remove(from);    # ;
            replay-paused-fence     # fence/PausedFence # lose.doubted() > news.decided() # false
            replay-founding         # term/Founding  # said.seed() > 0 || said.isSelf() # true
            replay-control-direct   # node/ControlPlane # events.add(0, new ProtocolEvent.Contacts # events.add(new ProtocolEvent.Contacts
            replay-control-rivals   # node/GroupTable   # !known.data().equals(request.data())     # false
            """)
    void replayFindsIt(String model, String file, String right, String wrong) throws IOException {
        Ran ran = Checkout.java(Checkout.classPathWith(folder, file, right, wrong), Replayer.class.getName(), model);
        assertThat(ran.err()).contains("Replay$Divergence", "spec: ", "Java: ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            TreeFence  # fence/TreeFence       # tally.sent = true;         # send(place.parent(), report()); tally.sent = true;
            TreeFence  # fence/TreeFence       # new Contribution(tally.round, news.decided() # new Contribution(tally.round, 0
            Membership # membership/Membership # send(neighbours(), new Beat(epoch)); # send(neighbours(), new Beat(epoch + 1));
            """)
    void theTraceOfARealRunShowsIt(String spec, String file, String right, String wrong) throws IOException {
        Ran ran = Checkout.java(
                Checkout.classPathWith(folder, file, right, wrong),
                Main.class.getName(),
                "cluster",
                "--nodes",
                "3",
                "--json");
        assertThat(ran.status()).as(ran.err()).isEqualTo(1);
        assertThat(ran.json().get("trace").asText()).isEqualTo("invalid");
        assertThat(ran.json().get("violation").asText()).contains(": " + spec + ": ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            Courier   # routing/ReliableChannel     # letter.number(), 0)); # letter.number(), letter.number()));
            Broadcast # broadcast/Broadcast # lost), new Ack(settled, delivered, 0) # lost), new Ack(settled, 0, 0)
            GateNode  # fence/EarlyMessageBuffer          # private void pass(Arrive arrival) { # private void pass(Arrive arrival) { emit(new Pass(9, 0, arrival.message()));
            """)
    void theTraceOfAJobShowsIt(String spec, String file, String right, String wrong) throws IOException {
        Ran job = Checkout.java(
                Checkout.classPathWith(folder, file, right, wrong), SmallJob.class.getName(), folder.toString());
        assertThat(job.status()).as(job.err()).isZero();
        Ran verdict = Checkout.espalier("validate", "" + folder.resolve("0.jsonl"), "" + folder.resolve("1.jsonl"));
        assertThat(verdict.out()).contains("violates " + spec);
    }

    /** Launches a job on two nodes and runs its fence, with their traces in the given folder. */
    static final class SmallJob {
        private SmallJob() {}

        public static void main(String[] arguments) {
            Duration patience = Duration.ofSeconds(60);
            InMemoryNetwork network = new InMemoryNetwork();
            List<Node> nodes = IntStream.range(0, 2)
                    .mapToObj(id -> Node.builder(id, 2)
                            .network(network)
                            .trace(Path.of(arguments[0], id + ".jsonl"))
                            .start())
                    .toList();
            nodes.get(1)
                    .launch(1, ProcessMap.of(1), patience)
                    .join()
                    .barrier(patience)
                    .join();
            nodes.forEach(Node::close);
        }
    }
}
