package io.espalier.node;

import io.espalier.core.Ranks;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.machine.Payload;
import io.espalier.core.routing.Address;
import io.espalier.node.transport.Choice;
import io.espalier.node.transport.Transport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Real nodes with no thread and no clock: messages, callbacks and timers run when a test lets time pass. */
final class SteppedNodes {
    private record Timer(long due, long order, FutureTask<?> task) {}

    /** What the nodes asked of their transports, besides sending. */
    final List<String> asked = new ArrayList<>();

    BiPredicate<Integer, Integer> dropped = (from, to) -> false;

    private final Map<Address, Transport.Listener> listening = new HashMap<>();
    private final Queue<Runnable> ready = new ArrayDeque<>();
    private final Queue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::order));
    private long now;
    private long order;

    Node start(NodeBuilder builder) {
        return builder.start(settings -> new Wire(new Address(settings.setup().family(), settings.id())), Stepped::new);
    }

    List<Node> start(int size, UnaryOperator<NodeBuilder> settings) {
        return IntStream.range(0, size)
                .mapToObj(id -> start(settings.apply(Node.builder(id, size))))
                .toList();
    }

    void pass(long millis) {
        long end = now + millis;
        drain();
        while (!timers.isEmpty() && timers.peek().due() <= end) {
            now = timers.peek().due();
            timers.remove().task().run();
            drain();
        }
        now = end;
    }

    /** Lets no time pass, so the future must need no timer. */
    <T> T done(CompletableFuture<T> future) {
        drain();
        if (!future.isDone()) {
            throw new AssertionError("the future is not done");
        }
        return future.join();
    }

    long timersPending() {
        return timers.stream().filter(timer -> !timer.task().isCancelled()).count();
    }

    Transport.Listener listener(int id) {
        return listening.get(new Address(0, id));
    }

    private void drain() {
        for (int left = 1_000_000; !ready.isEmpty(); left--) {
            if (left == 0) {
                throw new AssertionError("the nodes never come to rest");
            }
            ready.remove().run();
        }
    }

    private final class Stepped implements Scheduler {
        @Override
        public Future<?> schedule(Duration delay, Runnable task) {
            // A future would swallow what the task throws.
            FutureTask<?> timer = new FutureTask<>(() -> ready.add(task));
            timers.add(new Timer(now + delay.toMillis(), order++, timer));
            return timer;
        }

        @Override
        public void callBack(Runnable task) {
            ready.add(task);
        }

        @Override
        public void shutDown() {
            asked.add("shut down");
        }
    }

    private final class Wire implements Transport {
        private final Address self;

        Wire(Address self) {
            this.self = self;
        }

        @Override
        public void start(Listener listener) {
            listening.put(self, listener);
        }

        @Override
        public void send(List<Integer> peers, Envelope envelope) {
            for (int peer : peers) {
                Address to = Address.ofPeer(peer, self.family());
                ready.add(() -> {
                    if (listening.containsKey(to) && !dropped.test(self.node(), to.node())) {
                        listening.get(to).onMessage(self.asPeerOf(to.family()), envelope);
                    }
                });
            }
        }

        @Override
        public Payload contacts(Ranks nodes) {
            return Payload.wrap(new byte[nodes.size()]);
        }

        @Override
        public void learn(Payload contacts) {
            asked.add(self.node() + " learns " + contacts.size());
        }

        @Override
        public Choice choice(int peer) {
            return Choice.unknown("node " + peer);
        }

        @Override
        public void reset(int peer) {
            asked.add(self.node() + " resets " + peer + " at " + now);
        }

        @Override
        public Optional<String> trouble(int peer) {
            return listening.containsKey(Address.ofPeer(peer, self.family()))
                    ? Optional.empty()
                    : Optional.of("no " + peer);
        }

        @Override
        public CompletableFuture<Void> close(Duration patience) {
            asked.add(self.node() + " closes within " + patience.toSeconds());
            listening.remove(self);
            return CompletableFuture.completedFuture(null);
        }
    }
}
