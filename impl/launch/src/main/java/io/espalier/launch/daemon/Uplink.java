package io.espalier.launch.daemon;

import io.espalier.core.ProcessName;
import io.espalier.core.Tree;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Reply;
import io.espalier.launch.control.Report;
import io.espalier.node.Node;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** One world's reports and calls to the launcher. Output waits for credit, so that it never holds up the others. */
final class Uplink {
    private final Node node;
    private final int world;
    private final Map<Long, CompletableFuture<Reply>> asked = new ConcurrentHashMap<>();
    private final AtomicLong lastNumber = new AtomicLong();
    private long unwritten;
    private volatile boolean closed;

    Uplink(Node node, int world) {
        this.node = node;
        this.world = world;
    }

    void send(Report report) {
        Jobs.send(
                node,
                ProcessName.daemon(0, Tree.ROOT),
                Jobs.REPORTS,
                Records.encode(Report.Sent.class, new Report.Sent(world, report)));
    }

    CompletableFuture<Reply> ask(int rank, Call call) {
        long number = lastNumber.incrementAndGet();
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        asked.put(number, reply);
        try {
            if (closed) {
                answer(number, new Reply.Refused());
            } else {
                send(new Report.Ask(number, rank, call));
            }
        } catch (IllegalArgumentException tooLarge) {
            send(new Report.Note("a call of rank " + rank + " is refused: " + tooLarge.getMessage()));
            answer(number, new Reply.Refused());
        }
        return reply;
    }

    void answer(long number, Reply reply) {
        CompletableFuture<Reply> waiting = asked.remove(number);
        if (waiting != null) {
            waiting.complete(reply);
        }
    }

    void sendWhenThereIsRoom(Report.Output output) throws InterruptedException {
        synchronized (this) {
            while (unwritten >= Report.Output.WINDOW && !closed) {
                wait();
            }
            unwritten += output.weight();
        }
        if (!closed) {
            send(output);
        }
    }

    synchronized void credit(int weight) {
        unwritten -= weight;
        notifyAll();
    }

    /** Nothing waits for the launcher any more. */
    void close() {
        closed = true;
        credit(0);
        List.copyOf(asked.keySet()).forEach(number -> answer(number, new Reply.Refused()));
    }
}
