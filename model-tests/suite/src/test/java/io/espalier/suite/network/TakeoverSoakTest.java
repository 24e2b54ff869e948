package io.espalier.suite.network;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Ranks;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Job;
import io.espalier.suite.support.OnlyInCi;
import io.espalier.suite.support.Prerequisite;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The soak of a named tree: five hosts, each with a process that is started again whenever it ends, while fault after fault
 * strikes the root of the moment. The property {@code espalier.seed} repeats the order of the faults, and {@code
 * espalier.turns} says how often each strikes.
 */
@OnlyInCi
class TakeoverSoakTest {
    private static final int HOSTS = 5;

    private enum Fault {
        KILL,
        KILL_AMID_RESETS,
        FREEZE,
        PARTITION,
        PARTITION_WITH_RESETS,
        PARTITION_WITH_A_FOLLOWER,
        DEAFNESS
    }

    /** A view that has run for a while. */
    private record Report(long number, List<String> names) {}

    private final long seed = Long.getLong("espalier.seed", new Random().nextLong());
    private TestCluster cluster;
    private Firewall firewall;

    @Test
    @Timeout(value = 30, unit = MINUTES)
    void theTreeOutlivesEachRootWithNoWrongResultAndNoHang(@TempDir Path folder) throws IOException {
        List<Fault> faults = new ArrayList<>();
        for (int turn = Integer.getInteger("espalier.turns", 1); turn > 0; turn--) {
            faults.addAll(List.of(Fault.values()));
        }
        Collections.shuffle(faults, new Random(seed));
        try (TestCluster opened = TestCluster.open(folder, Prerequisite.NFTABLES)) {
            cluster = opened;
            firewall = new Firewall(opened);
            Ranks.range(0, HOSTS).forEach(this::supervise);
            Report whole = await(0, names -> names.size() == HOSTS);
            for (Fault fault : faults) {
                whole = survive(fault, whole);
            }
            System.out.printf(
                    "Takeover soak with -Despalier.seed=%d: %d takeovers, %d views, at least %d checked results%n",
                    seed,
                    faults.size(),
                    whole.number(),
                    (long) ElasticWorker.ROUNDS_PER_REPORT * reports().size());
        } catch (AssertionError e) {
            throw new AssertionError("with -Despalier.seed=" + seed + ": " + e.getMessage(), e);
        }
    }

    private void supervise(int host) {
        String name = NodeHosts.name(host);
        String java = TestCluster.quote(Checkout.javaCommand(Checkout.CLASS_PATH, ElasticWorker.class.getName(), name));
        cluster.write(name + ".log", "");
        cluster.write(name + ".sh", "while :; do %s & echo $! >%s.pid; wait $!; done\n".formatted(java, name));
        cluster.start("exec on %s 'cd %s && bash %1$s.sh >>%1$s.log 2>%1$s.err'".formatted(name, cluster.file("")));
    }

    /** Returns the first view that has all hosts again. */
    private Report survive(Fault fault, Report before) {
        String root = before.names().get(0);
        int host = hostOf(root);
        String signal = "kill -s %s $(cat " + root + ".pid)";
        switch (fault) {
            case KILL -> cluster.sh(signal.formatted("KILL"));
            case KILL_AMID_RESETS -> {
                firewall.resetOneIn(50, Ranks.range(0, HOSTS));
                firewall.awaitHits(3);
                cluster.sh(signal.formatted("KILL"));
            }
            case FREEZE -> cluster.sh(signal.formatted("STOP"));
            case PARTITION -> firewall.partition(Ranks.of(host));
            case PARTITION_WITH_RESETS -> firewall.partitionWithResets(Ranks.of(host));
            case PARTITION_WITH_A_FOLLOWER ->
                firewall.partition(Ranks.of(host, hostOf(before.names().get(HOSTS - 1))));
            case DEAFNESS -> firewall.deafen(Ranks.of(host));
        }
        Report after = await(before.number(), names -> !names.get(0).equals(root));
        assertThat(after.names().get(0))
                .as("the root after %s", fault)
                .isEqualTo(before.names().get(1));
        firewall.heal();
        if (fault == Fault.FREEZE) {
            cluster.sh(signal.formatted("CONT"));
        }
        return await(after.number() - 1, names -> names.size() == HOSTS);
    }

    private static int hostOf(String name) {
        return name.equals(NodeHosts.name(0)) ? 0 : Integer.parseInt(name.substring("node".length()));
    }

    private Report await(long afterView, Predicate<List<String>> test) {
        Predicate<Report> fits = report -> report.number() > afterView && test.test(report.names());
        Job.await(
                () -> reports().stream().anyMatch(fits),
                () -> "a view after " + afterView + ", with these logs:\n" + cluster.sh("tail -n 12 *.err"));
        return reports().stream().filter(fits).findFirst().orElseThrow();
    }

    /** Fails if a worker has found something wrong, or two differ on a view. */
    private List<Report> reports() {
        List<Report> reports = new ArrayList<>();
        Map<Long, Report> views = new HashMap<>();
        for (int host = 0; host < HOSTS; host++) {
            String log = Checkout.read(cluster.file(NodeHosts.name(host) + ".log"));
            assertThat(log).doesNotContain("wrong");
            for (String line :
                    log.substring(0, log.lastIndexOf('\n') + 1).lines().toList()) {
                String[] words = line.split(" ", -1);
                if (words[0].equals("view")) {
                    Report report = new Report(Long.parseLong(words[1]), List.of(words[2].split(",", -1)));
                    assertThat(views.computeIfAbsent(report.number(), unused -> report))
                            .isEqualTo(report);
                    reports.add(report);
                }
            }
        }
        return reports;
    }
}
