package io.espalier.suite.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Job;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Standing daemons. They take long to warm, so each test tells several stories on one tree. */
@OnlyInCi
class ServeTest {
    private static final String IDLE = "host node%d: up, 2 of 2 slots free";

    @TempDir
    Path folder;

    @Test
    void jobsShareTheSlotsAndEndApart() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.ROOT)) {
            StandingTree tree = new StandingTree(cluster, "-H node1:2,node2:2,head:1");
            eachJobHasItsOwnDirectoryVariablesKeysAndInput(cluster);
            badInputIsRefused(cluster, tree);
            // Each fits only if it is placed after the other has taken its slots.
            cluster.rank("touch \"$1.$ESPALIER_RANK\"; await x.0 y.0");
            Stream.of("x", "y")
                    .map(name -> tree.run("-n 2 --output-filename " + name + " ./rank " + name))
                    .toList()
                    .forEach(Job::prints);

            cluster.rank("cd \"$1\"; trap 'echo USR1' USR1; report; until [[ -e go ]]; do sleep 0.05; done; echo done");
            cluster.sh("mkdir a b c d");
            Job survivor = started(cluster, tree.run("-H node1 ./rank a"), "a");
            Job killed = started(cluster, tree.run("-H node1 ./rank b"), "b");
            Job lost = started(cluster, tree.run("-H node2 ./rank c"), "c");
            assertThat(tree.listing())
                    .contains("host node1: up, 0 of 2 slots free")
                    .anyMatch(line -> line.endsWith("running, 1 rank on node2: ./rank c"));
            tree.run("-n 3 true").failsWith(1, "not enough slots");
            tree.run("-H node2 sh -c 'exit 9'").failsWith(9, "rank 0 on node2");

            killed.signal("KILL");
            cluster.sh("kill -KILL $(<c/daemon.0)");
            lost.failsWith(125, "the daemon on node2");
            cluster.sh("while kill -0 $(<b/pid.0) || kill -0 $(<c/pid.0); do sleep 0.05; done 2>/dev/null");
            tree.server.awaitErr("node2 is back");
            tree.run("-H node1,node2:2 hostname").prints("node1", "node2", "node2");

            cluster.sh("on node2 'rm -r $TMPDIR/espalier-*'");
            tree.run("-H node2 true").failsWith(125, "has been removed");
            tree.server.awaitErr("(?s)has been removed.*node2 is back");

            survivor.signal("TSTP");
            cluster.sh("until grep -q '^State:.T' /proc/$(<a/pid.0)/status; do sleep 0.05; done");
            tree.run("-H node1 hostname").prints("node1");
            survivor.signal("CONT");
            survivor.signal("USR1");
            survivor.awaitOut("USR1");
            cluster.write("a/go", "");
            survivor.prints("USR1", "done");
            tree.awaitListing(IDLE.formatted(1), IDLE.formatted(2), "host head: up, 1 of 1 slots free");

            Job last = started(cluster, tree.run("-H node2 ./rank d"), "d");
            tree.end();
            last.failsWith(125, "serve was told to end");
            tree.run("true").failsWith(125, "cannot use the daemons at socket");
        }
    }

    private static Job started(TestCluster cluster, Job job, String name) {
        Job.await(() -> Files.exists(cluster.file(name + "/up.0")), () -> "the rank of " + job);
        return job;
    }

    private static void eachJobHasItsOwnDirectoryVariablesKeysAndInput(TestCluster cluster) {
        cluster.rank("""
                pmi_join
                pmi 'get key=k' || found=no
                pmi 'put key=k value=v'
                pmi barrier_in
                pmi finalize
                echo "${PWD##*/} ${OWN-} ${OF_SERVE-} ${found-yes} $(cat)"
                """);
        cluster.start("""
                mkdir one two
                (cd one; echo in | OWN=1 espalier run --on ../socket --hostfile <(echo head) ../rank)
                (cd two; echo head >hosts; espalier run -f hosts --on=../socket ../rank)
                """).prints("one 1  no in", "two   no ");
    }

    private static void badInputIsRefused(TestCluster cluster, StandingTree tree) {
        tree.run("-H node4 true").failsWith(2, "outside the standing daemons: node4");
        tree.run("--rsh ssh true").failsWith(2, "give it to serve");
        tree.run("--nonsense true").failsWith(2, "Unknown option");
        tree.run("-n 1 ./missing").failsWith(127, "cannot run");
        cluster.start("espalier serve --socket socket").failsWith(3, "another server listens there");
        cluster.start("echo mine >file; espalier serve --socket file").failsWith(3, "is no socket");
        assertThat(cluster.file("file")).hasContent("mine");
        // Even if the file lets it in, another user is not so much as greeted.
        assertThat(cluster.sh("""
                stat -c %a socket
                chmod 777 socket .
                knock='import socket; s = socket.socket(socket.AF_UNIX); s.connect("socket"); print(len(s.recv(1)))'
                setpriv --reuid=65534 --regid=65534 --clear-groups /usr/bin/python3 -I -c "$knock"
                /usr/bin/python3 -c "$knock"
                """).lines()).containsExactly("600", "0", "1");
    }

    @Test
    void aHostThatDoesNotStartEndsTheServer() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder)) {
            cluster.start("espalier serve --rsh on -H node1,node9 --socket socket")
                    .failsWith(125, "node9 did not start");
            assertThat(cluster.file("socket")).doesNotExist();
            cluster.assertNothingIsLeft();
        }
    }

    @Test
    void jobsOfManyKindsLeaveNothingBehind() throws IOException {
        try (TestCluster cluster = TestCluster.open(folder, Prerequisite.OPEN_MPI, Prerequisite.PMIX)) {
            Job jobs = cluster.start(TestCluster.resource("many-jobs") + " 20");
            // Each wait has its own patience.
            IntStream.of(4, 12, 20).forEach(count -> jobs.awaitOut("after " + count + " jobs"));
            assertThat(jobs.endsWith(0).err()).isEmpty();
            cluster.assertNothingIsLeft();
        }
    }
}
