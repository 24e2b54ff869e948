package io.espalier.suite.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Job;
import io.espalier.suite.support.TestCluster;
import java.util.List;

/** {@code espalier serve} on a test cluster, ready for jobs. */
final class StandingTree {
    final Job server;

    private final TestCluster cluster;

    StandingTree(TestCluster cluster, String arguments) {
        this.cluster = cluster;
        this.server = cluster.start(
                        "OF_SERVE=1 exec espalier serve --rsh on --start-timeout 5m --loss-timeout 5m --socket socket "
                                + arguments)
                .awaitOut("ready\n");
    }

    Job run(String arguments) {
        return cluster.start("exec espalier run --on socket --fence-warning 5m " + arguments);
    }

    void awaitListing(String... lines) {
        Job.await(() -> listing().equals(List.of(lines)), () -> List.of(lines) + " in place of " + listing());
    }

    List<String> listing() {
        return cluster.sh("espalier serve --socket socket --list").lines().toList();
    }

    void end() {
        server.signal("TERM");
        server.endsWith(0);
        assertThat(cluster.file("socket")).doesNotExist();
        cluster.assertNothingIsLeft();
    }
}
