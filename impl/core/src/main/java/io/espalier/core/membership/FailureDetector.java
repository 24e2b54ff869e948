package io.espalier.core.membership;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds the peers that have been silent for too long, while this node could hear (M2). Each method is the operator of
 * that name in the spec's {@code DetectorNode}.
 */
public final class FailureDetector extends Machine {
    /** The input for any bytes from a peer. */
    @StoredName("heard")
    public record Heard(int peer) implements Input {}

    /**
     * The input for one heartbeat.
     *
     * @param exited the watched peers whose hosts have said that they are gone
     * @param late those that are not known to have started
     */
    @StoredName("count")
    public record Count(Ranks watched, Ranks exited, Ranks late) implements Input {}

    /** The effect by which a peer's time is up. */
    @StoredName("silent")
    public record Silent(int peer) implements Effect {}

    /** The effect that drops the connections to a peer, in case they are what died. */
    @StoredName("reset")
    public record Reset(int peer) implements Effect {}

    /** The effect that asks the root for a sign of life. */
    @StoredName("doubt")
    public record Doubt() implements Effect {}

    private static final int UNHEARD = 2;

    private static final class Peer {
        long left;
        boolean met;

        Peer(long left, boolean met) {
            this.left = left;
            this.met = met;
        }
    }

    private final transient long lossLimit;
    private final transient long joinLimit;
    private final transient long half;
    private transient int root = Tree.ROOT;

    private final int self;
    private final Map<Integer, Peer> peers = new HashMap<>();
    private final Ranks first;
    private long age;
    private int sinceRoot = UNHEARD;

    /** Both limits are in heartbeats. */
    public FailureDetector(int self, Ranks neighbours, long lossLimit, long joinLimit) {
        this.self = self;
        this.first = neighbours;
        this.lossLimit = lossLimit;
        this.joinLimit = joinLimit;
        this.half = lossLimit - lossLimit / 2 - 1;
        for (int neighbour : neighbours) {
            peers.put(neighbour, new Peer(joinLimit, false));
        }
    }

    /** Names the node by which this one tells whether it can hear. If that is this node, all silence counts. */
    public void setRoot(int node) {
        root = node;
    }

    /** Returns false for a peer that may just be starting late. */
    public boolean hasMet(int id) {
        Peer peer = peers.get(id);
        return peer == null || peer.met;
    }

    /** The same as the input {@link Heard}, which has no effects. It comes with every message, so it allocates nothing. */
    public void onHeard(int id) {
        Peer peer = peers.get(id);
        if (peer != null) {
            peer.left = lossLimit;
            peer.met = true;
        }
        sinceRoot = id == root ? 0 : sinceRoot;
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof Count count) {
            onCount(count.watched(), count.exited(), count.late());
        } else if (input instanceof Heard heard) {
            onHeard(heard.peer());
        } else {
            throw foreign(input);
        }
    }

    private void onCount(Ranks watched, Ranks exited, Ranks late) {
        boolean doubts = false;
        for (int id : watched) {
            Peer peer = count(id, exited, late);
            boolean isAwaitedParent = !peer.met && id < self && !first.contains(id);
            doubts |= (peer.left <= half || isAwaitedParent) && id != root && self != root;
        }
        Ranks all = doubts ? watched.union(Ranks.of(root)) : watched;
        if (doubts) {
            emit(new Doubt());
            if (!watched.contains(root)) {
                count(root, exited, late);
            }
        }
        if (peers.size() > all.size()) {
            peers.keySet().removeIf(id -> !all.contains(id));
        }
        age = Math.min(age + 1, joinLimit);
        sinceRoot = Math.min(sinceRoot + 1, UNHEARD);
    }

    private boolean isLate(int id, Ranks late) {
        return late.contains(id) && (first.contains(id) || age < joinLimit);
    }

    /** Returns what is known of the peer after this heartbeat. */
    private Peer count(int id, Ranks exited, Ranks late) {
        Peer peer = peers.get(id);
        if (peer == null || (!peer.met && !isLate(id, late))) {
            peer = isLate(id, late) ? new Peer(joinLimit, false) : new Peer(lossLimit, true);
            peers.put(id, peer);
        }
        long before = peer.left;
        boolean canHear = id == root || self == root || sinceRoot < UNHEARD;
        if (before > half || canHear) {
            peer.left = Math.max(before - 1, -1);
        }
        if (peer.left < 0 || (peer.met && before < lossLimit && exited.contains(id))) {
            emit(new Silent(id));
        } else if (peer.met && before > half && peer.left == half) {
            emit(new Reset(id));
        }
        return peer;
    }
}
