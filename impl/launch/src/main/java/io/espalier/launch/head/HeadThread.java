package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Report;
import io.espalier.launch.os.Background;
import io.espalier.node.time.RunningTime;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Runs a {@link Head} over real daemons, on a thread to which all others post their events. */
final class HeadThread {
    final DaemonTree daemons;
    final Head head;

    private final BlockingQueue<Runnable> events;
    private volatile boolean closed;

    private HeadThread(DaemonTree daemons, Head head, BlockingQueue<Runnable> events) {
        this.daemons = daemons;
        this.head = head;
        this.events = events;
    }

    /** No daemon is started yet. {@code first} are the hosts that the tree is to begin with. */
    static HeadThread start(
            HostTable hosts,
            Ranks first,
            TreeOptions options,
            HostPool.Setup setup,
            HostPool.Listener operator,
            Consumer<String> log)
            throws IOException {
        BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();
        CompletableFuture<Head> made = new CompletableFuture<>();
        DaemonTree daemons = DaemonTree.open(
                hosts,
                first,
                setup.standing(),
                options,
                report -> events.add(() -> made.join().hear(Tree.ROOT, new Report.Sent(Jobs.NO_WORLD, report))));
        LongSupplier clock = () -> RunningTime.nanos();
        Head head = new Head(
                daemons.root,
                new HostPool(hosts, daemons.root, daemons, setup, clock),
                event -> events.add(event),
                clock,
                operator,
                log);
        made.complete(head);
        head.listen();
        HeadThread thread = new HeadThread(daemons, head, events);
        Background.start("head", () -> thread.run());
        return thread;
    }

    void post(Runnable event) {
        events.add(event);
    }

    <T> CompletableFuture<T> ask(Supplier<T> question) {
        return CompletableFuture.supplyAsync(question, event -> post(event));
    }

    /** Must be called on the head's thread, which then takes no more events. */
    void close(Consumer<String> notes) throws IOException {
        closed = true;
        daemons.close(notes);
    }

    private void run() throws InterruptedException {
        long due = System.nanoTime();
        while (!closed) {
            long left = due - System.nanoTime();
            if (left <= 0) {
                due = System.nanoTime() + Head.TICK.toNanos();
                Background.loudly(() -> head.tick());
            }
            Runnable event = events.poll(left, TimeUnit.NANOSECONDS);
            if (event != null && !closed) {
                Background.loudly(() -> event.run());
            }
        }
    }
}
