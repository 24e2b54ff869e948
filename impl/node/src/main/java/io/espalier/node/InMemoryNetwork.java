package io.espalier.node;

import io.espalier.core.daemon.Envelope;
import io.espalier.core.daemon.Setup;
import io.espalier.node.transport.Outbox;
import io.espalier.node.transport.Transport;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Connects the nodes of one tree within a JVM, without sockets: for tests of code that uses {@link Node}. Give the same
 * instance to each node's {@link NodeBuilder#network}. It needs no closing.
 */
public final class InMemoryNetwork {
    private final Map<Integer, Endpoint> endpoints = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable Setup> agreed = new AtomicReference<>();

    /** Its one thread keeps messages in order, and goes away when there are none. */
    private final ExecutorService postman = new ThreadPoolExecutor(
            0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.named("espalier-network"));

    private volatile BiPredicate<Integer, Integer> dropped = (from, to) -> false;

    /** Creates a network without nodes. */
    public InMemoryNetwork() {}

    /**
     * From now on, loses each message for whose sender and receiver the test holds. This replaces any earlier test, so
     * {@code (from, to) -> false} heals the network. The test runs on the network's thread.
     */
    public void drop(BiPredicate<Integer, Integer> test) {
        postman.execute(() -> dropped = test);
    }

    Transport join(int id, Setup setup) {
        Setup others = agreed.compareAndExchange(null, setup);
        if (others != null && !others.equals(setup)) {
            throw new IllegalArgumentException(
                    "node " + id + " has " + setup.describe() + ", but this network has " + others.describe());
        }
        Endpoint endpoint = endpoint(id);
        if (endpoint.taken.getAndSet(true)) {
            throw new IllegalArgumentException("another node has joined this network as node " + id);
        }
        return endpoint;
    }

    private Endpoint endpoint(int id) {
        return endpoints.computeIfAbsent(id, Endpoint::new);
    }

    private final class Endpoint implements Transport {
        private final int id;
        private final AtomicBoolean taken = new AtomicBoolean();

        /** What came before this node started, by sender. */
        private final Map<Integer, Outbox> early = new HashMap<>();

        private volatile @Nullable Listener listener;
        private volatile boolean closed;

        Endpoint(int id) {
            this.id = id;
        }

        @Override
        public void start(Listener started) {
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
        public void send(int to, Envelope envelope) {
            postman.execute(() -> {
                if (!closed && !dropped.test(id, to)) {
                    endpoint(to).deliver(id, envelope);
                }
            });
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
            Endpoint other = endpoint(peer);
            return other.listener != null
                    ? Optional.empty()
                    : Optional.of("node " + peer + (other.closed ? " has closed" : " has not started"));
        }

        @Override
        public CompletableFuture<Void> close(Duration patience) {
            return CompletableFuture.runAsync(
                    () -> {
                        closed = true;
                        listener = null;
                    },
                    postman);
        }
    }
}
