package io.espalier.launch.daemon;

import io.espalier.core.ProcessName;
import io.espalier.core.Tree;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Report;
import io.espalier.node.Node;

/** A daemon's reports to the launcher. Output waits for credit, so that it never holds up the others. */
final class Uplink {
    private final Node node;
    private long unwritten;

    Uplink(Node node) {
        this.node = node;
    }

    void send(Report report) {
        Jobs.send(node, ProcessName.daemon(0, Tree.ROOT), Jobs.REPORTS, Records.encode(Report.class, report));
    }

    void sendWhenThereIsRoom(Report.Output output) throws InterruptedException {
        synchronized (this) {
            while (unwritten >= Report.Output.WINDOW) {
                wait();
            }
            unwritten += output.weight();
        }
        send(output);
    }

    synchronized void credit(int weight) {
        unwritten -= weight;
        notifyAll();
    }
}
