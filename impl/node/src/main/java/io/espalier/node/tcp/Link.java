package io.espalier.node.tcp;

import io.espalier.core.daemon.Envelope;
import io.espalier.node.transport.Outbox;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.checkerframework.checker.nullness.qual.Nullable;

/** All that a node has to do with one peer. Only the transport's thread touches it. */
final class Link {
    private static final long FIRST_PAUSE_MILLIS = 10;
    private static final long LONGEST_PAUSE_MILLIS = 250;

    /** A peer is dialled for this long after the last thing that was meant for it. */
    private static final long INTEREST_NANOS = 30_000_000_000L;

    final int peer;

    /** Peers that asked the root for this one's address before it had joined. */
    final Set<Integer> askers = new HashSet<>();

    @Nullable
    Long incarnation;

    /** A dial is under way or due. */
    boolean dialling;

    private final Outbox outbox = new Outbox();

    /** Both ends may dial at once. Then both connections are read, and the newest is written. */
    private final Deque<Connection> connections = new ArrayDeque<>();

    private Outbox.@Nullable Topic lastWritten;
    private long pauseMillis = FIRST_PAUSE_MILLIS;
    private long wantedAtNanos = System.nanoTime() - 2 * INTEREST_NANOS;

    Link(int peer) {
        this.peer = peer;
    }

    @Nullable
    Connection connection() {
        return connections.peekLast();
    }

    List<Connection> connections() {
        return List.copyOf(connections);
    }

    void attach(Connection connection) {
        connections.add(connection);
        lastWritten = null;
        pauseMillis = FIRST_PAUSE_MILLIS;
    }

    void detach(Connection connection) {
        connections.remove(connection);
        lastWritten = null;
    }

    void want() {
        wantedAtNanos = System.nanoTime();
    }

    boolean isWanted() {
        return System.nanoTime() - wantedAtNanos <= INTEREST_NANOS;
    }

    /** Returns whether to dial, and forgets what nobody wants delivered any more. */
    boolean needsConnection() {
        if (!isWanted()) {
            outbox.clear();
            return false;
        }
        return connections.isEmpty();
    }

    long nextPauseMillis() {
        long pause = pauseMillis;
        pauseMillis = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
        return pause;
    }

    void enqueue(Envelope envelope) {
        Connection connection = connection();
        Outbox.Topic topic = Outbox.Topic.of(envelope);
        // A peer asks again for a large message while it is still arriving.
        boolean stillOnItsWay = connection != null
                && !connection.isWritable()
                && topic.withData()
                && Objects.equals(topic, lastWritten);
        if (!stillOnItsWay) {
            outbox.add(envelope);
        }
    }

    /** Writes for as long as the peer keeps up. This is the back-pressure: the rest stays in the outbox. */
    void flush(Function<Envelope, ByteBuf> encoder) {
        Connection connection = connection();
        while (connection != null && connection.isWritable()) {
            Envelope envelope = outbox.poll();
            if (envelope == null) {
                return;
            }
            lastWritten = Outbox.Topic.of(envelope);
            connection.write(encoder.apply(envelope));
        }
    }

    boolean isFlushed() {
        return outbox.isEmpty();
    }
}
