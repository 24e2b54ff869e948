package io.espalier.launch.head;

import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.node.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Stands for a host's daemon on a simulated node. Its ranks are entries of a map, and do what the test draws. */
final class SimulatedDaemon {
    /** The ranks here that have not exited. */
    record Part(Order.Start order, List<Integer> running) {}

    final Node node;
    final Map<Integer, Part> parts = new TreeMap<>();

    SimulatedDaemon(Node node, int host) {
        this.node = node;
        node.receive(Jobs.ORDERS, delivery -> obey(Records.decode(Order.Sent.class, delivery.view())));
        report(Jobs.NO_WORLD, new Report.Hello(host));
    }

    void report(int world, Report report) {
        Jobs.send(
                node,
                ProcessName.daemon(0, 0),
                Jobs.REPORTS,
                Records.encode(Report.Sent.class, new Report.Sent(world, report)));
    }

    void exit(int world, int rank, int status) {
        Part part = parts.get(world);
        part.running().remove((Integer) rank);
        report(world, new Report.Exited(rank, status, 0));
        if (part.running().isEmpty()) {
            report(world, new Report.Drained());
        }
    }

    int ranks() {
        return parts.keySet().stream().mapToInt(world -> ranksOf(world).size()).sum();
    }

    private List<Integer> ranksOf(int world) {
        ProcessMap map = node.processMap(world);
        return IntStream.range(0, map.size())
                .filter(rank -> map.node(rank) == node.id())
                .boxed()
                .toList();
    }

    private void obey(Order.Sent sent) {
        int world = sent.world();
        Part part = parts.get(world);
        if (sent.order() instanceof Order.Prepare) {
            report(world, new Report.Ready("", 0, ""));
        } else if (sent.order() instanceof Order.Start start && !ranksOf(world).isEmpty()) {
            parts.put(world, new Part(start, new ArrayList<>(ranksOf(world))));
            report(world, new Report.Started());
        } else if (sent.order() instanceof Order.Stop
                && part != null
                && !part.running().isEmpty()) {
            part.running().clear();
            report(world, new Report.Drained());
        } else if (sent.order() instanceof Order.Clean && part != null) {
            parts.remove(world);
            report(world, new Report.Cleaned());
        }
    }
}
