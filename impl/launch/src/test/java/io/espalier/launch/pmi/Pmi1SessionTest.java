package io.espalier.launch.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Program;
import io.espalier.launch.control.Reply;
import io.espalier.launch.control.Subset;
import io.espalier.node.Gathered;
import io.espalier.node.InMemoryNetwork;
import io.espalier.node.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class Pmi1SessionTest {
    private final List<Call> asked = new ArrayList<>();
    private final List<String> told = new ArrayList<>();
    private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();

    private Pmi1Session session(ProcessMap map, Optional<Node> node) {
        RankServices daemon = new RankServices() {
            @Override
            public void joined(int rank) {
                told.add("joined");
            }

            @Override
            public void finalized(int rank) {
                told.add("finalized");
            }

            @Override
            public void aborted(int rank, int code, String message) {
                told.add("aborted " + code + " " + message);
            }

            @Override
            public void refuse(int rank, String why) {
                told.add(why);
            }

            @Override
            public void note(String text) {
                told.add(text);
            }

            @Override
            public void gathering(Ranks ranks) {
                throw new AssertionError("PMI-1 enters each rank as it comes");
            }

            @Override
            public Optional<Gathered> await(int rank, byte[] data) {
                return Optional.of(node.orElseThrow()
                        .allgather(data, Duration.ofMinutes(1))
                        .join());
            }

            @Override
            public CompletableFuture<Optional<Gathered>> fence(Subset members, byte[] data, Duration timeout) {
                throw new AssertionError("PMI-1 has no subsets");
            }

            @Override
            public CompletableFuture<Reply> ask(int rank, Call call) {
                asked.add(call);
                return CompletableFuture.completedFuture(new Reply.Done());
            }
        };
        JobLayout layout =
                new JobLayout(1, "job", List.of(), map, 0, List.of(map.size()), List.of(), false, 9, Order.Parent.NONE);
        return new Pmi1Session(0, Pmi1Session.Job.of(layout, daemon), replies::add, () -> {});
    }

    private String call(Pmi1Session session, String line) throws InterruptedException {
        session.serve(line);
        return replies.take().strip();
    }

    @Test
    void aValueComesBackWholeAfterTheBarrier() throws InterruptedException {
        try (Node node = Node.builder(0, 1).network(new InMemoryNetwork()).start()) {
            Pmi1Session session = session(ProcessMap.of(0), Optional.of(node));
            for (String value : List.of("segments=9 and key=more", "", "x".repeat(1023))) {
                String key = "k" + value.length();
                assertThat(call(session, "cmd=put kvsname=job key=" + key + " value=" + value))
                        .isEqualTo("cmd=put_result rc=0");
                assertThat(call(session, "cmd=get kvsname=job key=" + key)).contains("rc=-1");
                assertThat(call(session, "cmd=barrier_in")).isEqualTo("cmd=barrier_out rc=0");
                assertThat(call(session, "cmd=get kvsname=job key=" + key))
                        .isEqualTo("cmd=get_result rc=0 value=" + value);
            }
        }
    }

    @Test
    void whatIsPastALimitOrNotServedIsRefused() throws InterruptedException {
        Pmi1Session session = session(ProcessMap.of(0), Optional.empty());
        assertThat(call(session, "cmd=put kvsname=job key=k value=" + "x".repeat(1025)))
                .contains("rc=-1");
        assertThat(call(session, "cmd=init pmi_version=2 pmi_subversion=0")).contains("rc=-1");
        session.serve("cmd=create_kvs");
        assertThat(told)
                .containsExactly("PMI-2 is not served", "sent the PMI-1 request 'cmd=create_kvs', which is not served");
    }

    @Test
    void anAbortCarriesItsCodeAndMessage() {
        Pmi1Session session = session(ProcessMap.of(0), Optional.empty());
        session.serve("cmd=abort exitcode=9 message=out of luck");
        session.serve("cmd=abort");
        assertThat(told).containsExactly("aborted 9 out of luck", "aborted 1 ");
        assertThat(replies).isEmpty();
    }

    @Test
    void aMappingThatDoesNotFitIsWithheldWithAMessage() throws InterruptedException {
        Pmi1Session session =
                session(ProcessMap.of(new Random(1).ints(600, 0, 3).toArray()), Optional.empty());
        assertThat(call(session, "cmd=get kvsname=job key=PMI_process_mapping")).contains("rc=-1");
        assertThat(told).singleElement().asString().contains("PMI_process_mapping is withheld");
    }

    @Test
    void aSpawnOfSeveralProgramsIsOneCall() throws InterruptedException {
        Pmi1Session session = session(ProcessMap.of(0), Optional.empty());
        String first =
                "mcmd=spawn,nprocs=2,execname=a,totspawns=2,spawnssofar=1,arg1=x = y,arg2=,preput_key_0=K,preput_val_0=v=w,endcmd";
        String second = "mcmd=spawn,nprocs=1,execname=b,totspawns=2,spawnssofar=2,info_key_0=host,info_val_0=n1";
        Stream.of((first + "," + second).split(",", -1)).forEach(session::serve);
        assertThat(call(session, "endcmd")).isEqualTo("cmd=spawn_result info=ok rc=0");
        assertThat(asked)
                .containsExactly(new Call.Spawn(
                        List.of(
                                new Call.App(new Program(List.of("a", "x = y", ""), List.of(), ""), 2, ""),
                                new Call.App(new Program(List.of("b"), List.of(), ""), 1, "n1")),
                        List.of("K=v=w")));
    }

    @Test
    void aSpawnWithAKeyThatIsNotServedFailsByItsName() throws InterruptedException {
        Pmi1Session session = session(ProcessMap.of(0), Optional.empty());
        Stream.of("mcmd=spawn", "nprocs=1", "execname=a", "info_key_0=hostfile", "info_val_0=f")
                .forEach(session::serve);
        assertThat(call(session, "endcmd")).contains("rc=-1");
        assertThat(told).singleElement().asString().contains("'hostfile' is not served");
        assertThat(asked).isEmpty();
    }

    @Test
    void dataThatAnotherRankHasBroughtByPmixEndsTheJob() {
        InMemoryNetwork network = new InMemoryNetwork();
        try (Node node = Node.builder(0, 2).network(network).start();
                Node other = Node.builder(1, 2).network(network).start()) {
            var entered = other.allgather(new byte[] {1, 2, 3}, Duration.ofMinutes(1));
            session(ProcessMap.of(0, 1), Optional.of(node)).serve("cmd=barrier_in");
            entered.join();
            assertThat(told).containsExactly("uses PMI-1, and other ranks of its world use PMIx");
            assertThat(replies).isEmpty();
        }
    }
}
