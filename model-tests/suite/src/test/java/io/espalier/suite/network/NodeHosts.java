package io.espalier.suite.network;

import static io.espalier.suite.network.TreePlan.ALL;

import io.espalier.core.Ranks;
import io.espalier.suite.support.Job;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A {@link TestCluster} with a {@link NodeProcess} on each host. They outlive their trees, so that what those leak adds up. */
final class NodeHosts implements AutoCloseable {
    private static final String KEYS = "keys.p12";
    private static final String PASSWORD = "for this test only";
    private static final List<String> JAVA_OPTIONS = List.of(
            "-Djavax.net.ssl.keyStore=" + KEYS,
            "-Djavax.net.ssl.trustStore=" + KEYS,
            "-Djavax.net.ssl.keyStorePassword=" + PASSWORD,
            "-Djavax.net.ssl.trustStorePassword=" + PASSWORD);

    final TestCluster cluster;
    final Firewall firewall;

    private final Map<Integer, NodeProcessHandle> processes = new TreeMap<>();
    private final Map<Integer, NodeProcessHandle> spares = new TreeMap<>();
    private int launched;
    private int trees;
    private String frozen;

    NodeHosts(Path folder) throws IOException {
        cluster = TestCluster.open(folder, Prerequisite.NFTABLES);
        firewall = new Firewall(cluster);
    }

    static String name(int node) {
        return node == 0 ? "head" : "node" + node;
    }

    /** Starts a fresh tree, with a new process in place of any that was killed. */
    RunningTree start(TreePlan plan) {
        if (plan.has(TreePlan.Option.TLS)) {
            String keytool = TestCluster.quote(List.of(System.getProperty("java.home") + "/bin/keytool"));
            cluster.sh("[[ -e %s ]] || %s -genkeypair -keyalg EC -dname CN=cluster -keystore %1$s -storepass '%s'"
                    .formatted(KEYS, keytool, PASSWORD));
        }
        for (int node : ALL) {
            if (!processes.containsKey(node) || !at(node).isAlive()) {
                processes.put(node, spare(node));
                spares.remove(node);
            }
            at(node).forgetReports();
        }
        ask(ALL, "start " + ++trees + " " + plan);
        return new RunningTree(this, trees, plan);
    }

    /** Returns another process on the node's host. If the first is killed, it takes that one's place in the next tree. */
    NodeProcessHandle spare(int node) {
        return spares.computeIfAbsent(
                node, unused -> new NodeProcessHandle(cluster, node, "process" + ++launched, JAVA_OPTIONS));
    }

    NodeProcessHandle at(int node) {
        return processes.get(node);
    }

    /** Gives the order to all before it awaits their replies. */
    List<String> ask(Ranks nodes, String order) {
        nodes.forEach(node -> at(node).tell(order));
        return nodes.stream().mapToObj(node -> at(node).awaitReply()).toList();
    }

    void kill(int node) {
        cluster.sh("kill -s KILL " + at(node).ask("pid"));
        Job.await(() -> !at(node).isAlive(), () -> "the end of " + at(node));
    }

    /** Returns once the kernel shows every thread as stopped. */
    void freeze(int node) {
        frozen = at(node).ask("pid");
        cluster.sh("kill -s STOP %s; while ps -L -o state= -p %1$s | grep -v T; do :; done".formatted(frozen));
    }

    void thaw() {
        cluster.sh("kill -s CONT " + frozen);
    }

    /** Returns one of the host's network counters, by the name that nstat gives it. */
    long counter(int node, String counter) {
        return Long.parseLong(
                cluster.sh("on %s nstat -asz %s | awk '/^Tcp/ { printf \"%%s\", $2 }'".formatted(name(node), counter)));
    }

    /** These nodes must be closed. */
    void assertNothingLeaked(Ranks nodes) {
        for (String kind : List.of("threads", "descriptors")) {
            for (int node : nodes) {
                // A thread may outlive the close by a moment.
                Job.await(
                        () -> at(node).ask(kind).equals("[]"),
                        () -> "node " + node + " to free the " + kind + " " + at(node).ask(kind));
            }
        }
    }

    @Override
    public void close() {
        cluster.close();
    }
}
