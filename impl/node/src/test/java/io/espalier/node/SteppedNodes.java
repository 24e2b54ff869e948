package io.espalier.node;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.Envelope;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.Timer;
import io.espalier.core.routing.Address;
import io.espalier.core.term.Card;
import io.espalier.core.term.Reply;
import io.espalier.node.net.Choice;
import io.espalier.node.net.Transport;
import io.espalier.node.runtime.Clock;
import io.espalier.node.runtime.NodeRuntime;
import io.espalier.node.runtime.Platform;
import io.espalier.node.runtime.Recorder;
import io.espalier.node.runtime.UserExecutor;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.ToLongBiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A fake platform, which records what nodes ask of it. Messages, callbacks and timers run when a test lets time pass. */
final class SteppedNodes {
    private record Pending(long due, long order, VirtualClock clock, Timer timer) {}

    /** What the nodes asked of their transports, besides sending. */
    final List<String> asked = new ArrayList<>();

    final List<String> logged = new ArrayList<>();

    BiPredicate<Integer, Integer> dropped = (from, to) -> false;

    /** Sees each message that a node sends, under that node's lock. */
    Consumer<Envelope> onSend = envelope -> {};

    /** Gives each link its milliseconds. */
    ToLongBiFunction<Integer, Integer> latency = (from, to) -> 0;

    /** The nodes whose hosts say that they are gone. */
    Ranks exited = Ranks.of();

    private final Queue<Runnable> held = new ArrayDeque<>();
    private boolean holdsCallbacks;

    /** A named tree logs each join at each node, which is too much for the console. */
    private boolean isQuiet;

    private final Map<Address, Transport.Listener> listening = new HashMap<>();
    private final Set<Address> started = new HashSet<>();
    private final Queue<Runnable> ready = new ArrayDeque<>();
    private final Queue<Pending> timers =
            new PriorityQueue<>(Comparator.comparingLong(Pending::due).thenComparingLong(Pending::order));
    private long now;
    private long order;
    private long lives;

    Node start(NodeBuilder builder) {
        return builder.start((config, recorder) -> new Platform(
                new Wire(new Address(config.setup().family(), config.id())),
                new VirtualClock(),
                new Queued(),
                recorder,
                ++lives));
    }

    List<Node> start(int size, UnaryOperator<NodeBuilder> settings) {
        return IntStream.range(0, size)
                .mapToObj(id -> start(settings.apply(Node.builder(id, size))))
                .toList();
    }

    /** Has a process join a named tree, or found one. Its seed is the node that joined last and still listens. */
    Node join(String name, UnaryOperator<NodeBuilder> settings) {
        isQuiet = true;
        Card card = new Card(name, ++lives, Payload.EMPTY);
        Reply reply = listening.isEmpty() ? Reply.Welcome.founding(card) : new Reply.Wait();
        for (int turn = 0; !(reply instanceof Reply.Welcome); turn++) {
            if (turn > 100) {
                throw new AssertionError("'" + name + "' is not welcomed");
            }
            pass(turn < 4 ? 0 : 250);
            reply = listening
                    .get(Collections.max(listening.keySet(), Comparator.comparingInt(Address::node)))
                    .apply(card);
        }
        Reply.Welcome welcome = (Reply.Welcome) reply;
        NodeConfig config = settings.apply(Node.builder(name)).config().withId(welcome.id());
        Platform platform = new Platform(
                new Wire(new Address(0, welcome.id())), new VirtualClock(), new Queued(), Recorder.NONE, 0);
        Node node = Node.start(new NodeRuntime(config, platform, welcome), () -> {});
        drain();
        return node;
    }

    /** Their names are their first ids. */
    List<Node> joinAll(int size, UnaryOperator<NodeBuilder> settings) {
        return IntStream.range(0, size).mapToObj(id -> join("" + id, settings)).toList();
    }

    void pass(long millis) {
        long end = now + millis;
        drain();
        while (!timers.isEmpty() && timers.peek().due() <= end) {
            now = timers.peek().due();
            Pending fired = timers.remove();
            fired.clock().listener.accept(fired.timer());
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

    /** While set, callbacks wait as if behind a receiver that blocks. */
    void holdCallbacks(boolean hold) {
        holdsCallbacks = hold;
        while (!hold && !held.isEmpty()) {
            ready.add(held.remove());
        }
    }

    long timersPending() {
        return timers.size();
    }

    Transport.Listener listener(int id) {
        return listening.get(new Address(0, id));
    }

    private void deliverLater(int from, int to, Runnable delivery) {
        long millis = latency.applyAsLong(from, to);
        if (millis == 0) {
            ready.add(delivery);
        } else {
            VirtualClock link = new VirtualClock();
            link.start(unused -> delivery.run());
            link.set(Timer.HEARTBEAT, millis * 1_000_000);
        }
    }

    private void drain() {
        for (int left = 1_000_000; !ready.isEmpty(); left--) {
            if (left == 0) {
                throw new AssertionError("the nodes never come to rest");
            }
            ready.remove().run();
        }
    }

    private final class VirtualClock implements Clock {
        Consumer<Timer> listener;

        @Override
        public void start(Consumer<Timer> onFired) {
            listener = onFired;
        }

        @Override
        public void set(Timer timer, long nanos) {
            cancel(timer);
            timers.add(new Pending(now + nanos / 1_000_000, order++, this, timer));
        }

        @Override
        public void cancel(Timer timer) {
            timers.removeIf(
                    pending -> pending.clock().equals(this) && pending.timer().equals(timer));
        }

        @Override
        public void stop() {
            timers.removeIf(pending -> pending.clock().equals(this));
        }
    }

    private final class Queued implements UserExecutor {
        @Override
        public void execute(Runnable callback) {
            (holdsCallbacks ? held : ready).add(callback);
        }

        @Override
        public void overtake(Runnable completion) {
            ready.add(completion);
        }

        @Override
        public void log(System.Logger.Level level, String message) {
            logged.add(level + " " + message);
            if (!isQuiet) {
                System.getLogger(Node.class.getName()).log(level, message);
            }
        }

        @Override
        public void listenerFailed(Throwable problem) {
            throw new AssertionError(problem);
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
            started.add(self);
        }

        @Override
        public void send(List<Integer> peers, Envelope envelope) {
            for (int peer : peers) {
                Address to = Address.ofPeer(peer, self.family());
                onSend.accept(envelope);
                deliverLater(self.node(), to.node(), () -> {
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
        public boolean hasStarted(int peer) {
            return started.contains(Address.ofPeer(peer, self.family()));
        }

        @Override
        public boolean hasExited(int peer) {
            return exited.contains(peer);
        }

        @Override
        public CompletableFuture<Void> close(Duration patience) {
            asked.add(self.node() + " closes within " + patience.toSeconds());
            listening.remove(self);
            return CompletableFuture.completedFuture(null);
        }
    }
}
