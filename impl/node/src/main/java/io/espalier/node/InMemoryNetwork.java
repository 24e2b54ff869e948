package io.espalier.node;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.daemon.Setup;
import io.espalier.core.machine.Payload;
import io.espalier.core.routing.Address;
import io.espalier.node.transport.Approach;
import io.espalier.node.transport.Choice;
import io.espalier.node.transport.Contact;
import io.espalier.node.transport.Door;
import io.espalier.node.transport.MemoryTransport;
import io.espalier.node.transport.Outbox;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.function.IntConsumer;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Connects nodes within one JVM without sockets, for tests of code that uses {@link Node}. Give the same instance to
 * each node's {@link NodeBuilder#network}. It holds one tree for each family, and needs no closing. A node that also has
 * the root's address and the secret uses sockets for the peers that are not here.
 */
public final class InMemoryNetwork {
    private final Map<Address, Endpoint> endpoints = new ConcurrentHashMap<>();
    private final Map<Integer, Setup> agreed = new ConcurrentHashMap<>();

    private final Door.Memory door = new Door.Memory(UUID.randomUUID().toString());

    /** The nodes that have sockets too, and so must be told who can be reached here. */
    private final Map<Address, IntConsumer> watchers = new ConcurrentHashMap<>();

    /** Its one thread keeps messages in order, and goes away when there are none. */
    private final ExecutorService postman = new ThreadPoolExecutor(
            0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.named("espalier-network"));

    private volatile BiPredicate<Integer, Integer> dropped = (from, to) -> false;

    /** Creates a network without nodes. */
    public InMemoryNetwork() {}

    /**
     * From now on, loses each message for whose sender's and receiver's ids the test holds. This replaces any earlier
     * test, so {@code (from, to) -> false} heals the network. The test runs on the network's thread.
     */
    public void drop(BiPredicate<Integer, Integer> test) {
        Objects.requireNonNull(test);
        postman.execute(() -> dropped = test);
    }

    MemoryTransport join(int id, Setup setup) {
        Setup others = agreed.putIfAbsent(setup.family(), setup);
        if (others != null && !others.describe().equals(setup.describe())) {
            throw new IllegalArgumentException(
                    "node " + id + " has " + setup.describe() + ", but this network has " + others.describe());
        }
        Endpoint endpoint = endpoint(new Address(setup.family(), id));
        if (endpoint.taken.getAndSet(true)) {
            throw new IllegalArgumentException("another node has joined this network as node " + id);
        }
        return endpoint;
    }

    private Endpoint endpoint(Address address) {
        return endpoints.computeIfAbsent(address, Endpoint::new);
    }

    private final class Endpoint implements MemoryTransport {
        private final Address self;
        private final AtomicBoolean taken = new AtomicBoolean();

        /** What came before this node started, by sender. */
        private final Map<Integer, Outbox> early = new HashMap<>();

        private volatile @Nullable Listener listener;
        private volatile @Nullable Contact contact;
        private volatile boolean closed;

        Endpoint(Address self) {
            this.self = self;
        }

        private Endpoint peer(int number) {
            return endpoint(Address.ofPeer(number, self.family()));
        }

        @Override
        public Door.Memory door() {
            return door;
        }

        @Override
        public @Nullable Contact contactOf(int peer) {
            return peer(peer).contact;
        }

        @Override
        public Choice choice(int peer) {
            Endpoint other = peer(peer);
            String name = other.self.describeTo(self.family());
            Contact own = contact;
            Contact theirs = other.contact;
            return own == null || theirs == null
                    ? Choice.unknown(name)
                    : Approach.of(self.describeTo(self.family()), own, name, theirs, null)
                            .choice(null);
        }

        @Override
        public void start(Listener started) {
            open(started, new Contact("", List.of(door)));
        }

        @Override
        public void start(Listener started, Contact own, IntConsumer arrivals) {
            watchers.put(self, arrivals);
            open(started, own);
        }

        private void open(Listener started, Contact own) {
            contact = own;
            watchers.forEach((watcher, arrivals) -> {
                if (watcher.family() == self.family() || self.node() == Tree.ROOT) {
                    arrivals.accept(self.asPeerOf(watcher.family()));
                }
            });
            postman.execute(() -> {
                listener = started;
                early.forEach((from, outbox) -> {
                    for (Envelope held = outbox.poll(); held != null; held = outbox.poll()) {
                        started.onMessage(from, held);
                    }
                });
                early.clear();
            });
        }

        @Override
        public void send(List<Integer> peers, Envelope envelope) {
            postman.execute(() -> {
                for (int to : peers) {
                    Endpoint other = peer(to);
                    if (!closed && !dropped.test(self.node(), other.self.node())) {
                        other.deliver(self.asPeerOf(other.self.family()), envelope);
                    }
                }
            });
        }

        @Override
        public Payload contacts(Ranks nodes) {
            return Payload.EMPTY;
        }

        @Override
        public void learn(Payload contacts) {
            // An id is all the address that a node has here.
        }

        private void deliver(int from, Envelope envelope) {
            Listener receiver = listener;
            if (receiver != null) {
                receiver.onMessage(from, envelope);
            } else if (!closed) {
                early.computeIfAbsent(from, unused -> new Outbox()).add(envelope);
            }
        }

        @Override
        public void reset(int peer) {
            // There is no connection that could have died.
        }

        @Override
        public Optional<String> trouble(int peer) {
            Endpoint other = peer(peer);
            return other.listener != null
                    ? Optional.empty()
                    : Optional.of(
                            other.self.describeTo(self.family()) + (other.closed ? " has closed" : " has not started"));
        }

        @Override
        public CompletableFuture<Void> close(Duration patience) {
            watchers.remove(self);
            return CompletableFuture.runAsync(
                    () -> {
                        closed = true;
                        listener = null;
                    },
                    postman);
        }
    }
}
