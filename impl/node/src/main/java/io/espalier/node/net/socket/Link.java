package io.espalier.node.net.socket;

import io.espalier.core.membership.Identity;
import io.espalier.core.node.Envelope;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.Outbox;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.checkerframework.checker.nullness.qual.Nullable;

/** All that a node has to do with one peer. It is touched only in the loop. */
final class Link {
    private static final long FIRST_PAUSE_MILLIS = 10;
    private static final long LONGEST_PAUSE_MILLIS = 250;

    /** A peer is dialled for this long after the last thing that was meant for it. */
    private static final long INTEREST_NANOS = 30_000_000_000L;

    /** Two connections that were opened within this time come from dials that crossed, so both work. */
    private static final long CROSSING_NANOS = 2_000_000_000L;

    final int peer;
    final Watch watch = new Watch();

    /** Peers that asked the root for this one's address before it had joined. */
    final Set<Integer> askers = new HashSet<>();

    /** The life of the process that was admitted as this peer, if any. */
    long life = Identity.NONE;

    /** This node has sent the peer a beat. */
    boolean isNeighbour;

    /** A dial is under way or due. */
    boolean dialling;

    /** How often all endpoints have failed. It picks among the addresses of a host name. */
    int failedDials;

    private final Outbox outbox = new Outbox();

    /** Counts the messages in the outboxes of all links. */
    private final AtomicInteger queued;

    /** Both ends may dial at once. Then both connections are read, and one is written. */
    private final Deque<Connection> forMessages = new ArrayDeque<>();

    /** These were made to join, over a transport that was not selected. They serve only for lookups. */
    private final Deque<Connection> forLookups = new ArrayDeque<>();

    private @Nullable Connection written;
    private long pauseMillis = FIRST_PAUSE_MILLIS;
    private long wantedAtNanos = System.nanoTime() - 2 * INTEREST_NANOS;

    Link(int peer, AtomicInteger queued) {
        this.peer = peer;
        this.queued = queued;
    }

    /** Returns the connection that messages are written to. */
    @Nullable
    Connection connection() {
        return written;
    }

    /**
     * Takes the best transport, and of that the newest connection, since an older one may be half open. After crossed
     * dials it keeps to the first, because a change lets messages overtake those that are on their way.
     */
    private void choose() {
        Connection best = null;
        for (Connection later : forMessages) {
            if (best == null
                    || rank(later) < rank(best)
                    || (rank(later) == rank(best) && later.openedAtNanos - best.openedAtNanos > CROSSING_NANOS)) {
                best = later;
            }
        }
        written = best;
    }

    private static int rank(Connection connection) {
        return Endpoint.TRANSPORTS.indexOf(connection.transport());
    }

    @Nullable
    Connection connectionForLookups() {
        return forMessages.isEmpty() ? forLookups.peekLast() : connection();
    }

    List<Connection> connections() {
        return Stream.concat(forMessages.stream(), forLookups.stream()).toList();
    }

    /** Returns the far end of a TCP connection for messages that this node has dialled, if there is one. */
    @Nullable
    InetSocketAddress dialledAddress() {
        for (Connection connection : forMessages) {
            if (connection.wasDialled() && connection.transport().equals(Endpoint.TCP)) {
                return connection.remoteAddress();
            }
        }
        return null;
    }

    boolean wasIntroduced() {
        return life != Identity.NONE;
    }

    boolean carriesMessages(Connection connection) {
        return forMessages.contains(connection);
    }

    void attach(Connection connection, boolean carries) {
        if (carries && !connection.wasDialled()) {
            // A peer dials only when it has no connection. Those that it dialled before are half open.
            List<Connection> stale = forMessages.stream()
                    .filter(earlier -> !earlier.wasDialled())
                    .toList();
            forMessages.removeAll(stale);
            stale.forEach(earlier -> earlier.fail("the other end has dialled again"));
        }
        (carries ? forMessages : forLookups).add(connection);
        choose();
        pauseMillis = FIRST_PAUSE_MILLIS;
        if (!forMessages.isEmpty()) {
            // Only the dialler knows that it has no more use for one.
            forLookups.stream().filter(Connection::wasDialled).toList().forEach(Connection::finish);
        }
    }

    void detach(Connection connection) {
        forMessages.remove(connection);
        forLookups.remove(connection);
        choose();
    }

    void want() {
        wantedAtNanos = System.nanoTime();
    }

    /** The peer has left the tree. Returns whether nothing is under way any more, so that the link can go. */
    boolean abandon() {
        wantedAtNanos = System.nanoTime() - 2 * INTEREST_NANOS;
        drain(unsent -> {});
        List<Connection> connections = connections();
        connections.forEach(connection -> connection.fail("the other end has left the tree"));
        return connections.isEmpty() && !dialling;
    }

    boolean isWanted() {
        return System.nanoTime() - wantedAtNanos <= INTEREST_NANOS;
    }

    /** Returns whether to dial, and forgets what nobody wants delivered any more. */
    boolean needsConnection() {
        if (written == null && !isWanted()) {
            queued.addAndGet(-outbox.size());
            outbox.clear();
            return false;
        }
        return written == null;
    }

    long nextPauseMillis() {
        long pause = pauseMillis;
        pauseMillis = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
        return pause;
    }

    void enqueue(Envelope envelope) {
        int before = outbox.size();
        outbox.add(envelope);
        queued.addAndGet(outbox.size() - before);
    }

    @Nullable
    Envelope poll() {
        Envelope envelope = outbox.poll();
        if (envelope != null) {
            queued.decrementAndGet();
        }
        return envelope;
    }

    /** Lets the connection take as much as the peer has room for. */
    void flush() {
        if (written != null) {
            written.pump.run();
        }
    }

    /** The same before the thread leaves the loop, unless so much waits that the outbox might drop some. */
    void flushSoon() {
        if (outbox.size() >= Outbox.CAPACITY / 2) {
            flush();
        } else if (written != null) {
            written.pump.runLater();
        }
    }

    /** Hands over all that waits, to a transport that needs no connection. */
    void drain(Consumer<Envelope> taker) {
        for (Envelope held = poll(); held != null; held = poll()) {
            taker.accept(held);
        }
    }

    boolean isFlushed() {
        return outbox.isEmpty();
    }

    /** Returns whether a peer that is there, or being dialled, has yet to get something. */
    boolean hasUnwritten() {
        return (!isFlushed() && (dialling || written != null))
                || forMessages.stream().anyMatch(connection -> connection.pump.hasUnwritten());
    }
}
