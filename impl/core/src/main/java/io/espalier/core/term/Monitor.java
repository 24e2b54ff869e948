package io.espalier.core.term;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.membership.MembershipInput;
import io.espalier.core.membership.MembershipMessage.Beat;
import io.espalier.core.membership.MembershipMessage.Suspicion;

/**
 * Decides when a named tree needs a change of members, and when this node gives up on it. Each method is the operator of
 * that name in the spec's {@code MonitorNode}.
 */
public final class Monitor extends Machine {
    /** The input by which a term begins. */
    @StoredName("begin")
    public record Begin(int term, Ranks members) implements Input {}

    /** The input by which its handover ends. */
    @StoredName("resumed")
    public record Resumed() implements Input {}

    /** The input by which the root hears that a process asks to join. */
    @StoredName("applied")
    public record Applied() implements Input {}

    /**
     * The input for one heartbeat.
     *
     * @param silent the watched peers whose time is up, counted while this node could hear the root
     * @param silentVoters the same of the other voters, counted regardless
     * @param doubts whether this node wants a sign of life from the root
     * @param patience how many heartbeats it waits for a change that it needs
     */
    @StoredName("heartbeat")
    public record Heartbeat(Ranks watched, Ranks silent, Ranks silentVoters, boolean doubts, long patience)
            implements Input {}

    /** The effect that asks for a term without these nodes, and perhaps with those that have applied. */
    @StoredName("want")
    public record Want(Ranks lost, boolean admits) implements Effect {}

    private final transient int standbys;
    private final transient long haste;

    // Both follow from the members.
    private transient int root;
    private transient Ranks voters;

    private final int self;
    private int term;
    private Ranks members;
    private boolean isRunning;
    private boolean isLeaving;

    /** Whether the term began after this node was closed, so that its handover has spread all earlier decisions. */
    private boolean beganLeaving;

    private Ranks accused = Ranks.of();
    private boolean hasApplicants;
    private boolean isRootSilent;
    private boolean isRootGone;

    /** The standbys that say that they cannot hear the root. */
    private Ranks claims = Ranks.of();

    private long duels;
    private long pause;
    private long stalled;
    private boolean ended;

    /** A node waits only {@code haste} heartbeats for a change that cannot come. */
    public Monitor(int self, int standbys, long haste) {
        this.self = self;
        this.members = Ranks.of(self);
        this.root = self;
        this.voters = Ranks.of(self);
        this.standbys = standbys;
        this.haste = haste;
    }

    @Override
    protected void handle(Input input) {
        if (ended) {
            return;
        } else if (input instanceof Heartbeat beat) {
            onHeartbeat(beat);
            return;
        }
        if (input instanceof Input.Receive receive && receive.message() instanceof Beat) {
            claims = claims.contains(receive.from()) ? claims.minus(Ranks.of(receive.from())) : claims;
            return;
        } else if (input instanceof Input.Receive receive && receive.message() instanceof Suspicion suspicion) {
            onSuspicion(receive.from(), suspicion.nodes());
        } else if (input instanceof Begin begin) {
            onBegin(begin);
        } else if (input instanceof Resumed) {
            isRunning = true;
        } else if (input instanceof Applied) {
            hasApplicants = true;
        } else if (input instanceof MembershipInput.Evict evict) {
            accuse(Ranks.of(evict.node()));
        } else if (input instanceof MembershipInput.Leave) {
            isLeaving = true;
            complain(Ranks.of(), false);
        } else if (input instanceof Consensus.Outbid) {
            // The pause grows, so that two voters on a slow link do not outbid each other for ever.
            pause = haste * ++duels;
        } else {
            throw foreign(input);
        }
        // During a handover, losses wait for the heartbeat and share a term, because each costs a message to every
        // node.
        if (isRunning || self != root) {
            act();
        }
    }

    private void onBegin(Begin begin) {
        term = begin.term();
        members = begin.members();
        root = Voters.rootOf(members);
        voters = Voters.of(members, standbys);
        isRunning = false;
        beganLeaving = isLeaving;
        accused = accused.filter(node -> members.contains(node));
        hasApplicants = false;
        isRootSilent = false;
        isRootGone = false;
        claims = Ranks.of();
        duels = 0;
        pause = 0;
        stalled = 0;
    }

    private void onSuspicion(int from, Ranks nodes) {
        if (self == root) {
            // Of the two ends of a broken link, the first to be heard stays.
            if (!accused.contains(from)) {
                accuse(nodes);
            }
            send(from, new Beat(term));
        } else if (from == root) {
            isRootGone = true;
        } else if (nodes.contains(root)) {
            claims = claims.union(Ranks.of(from));
        }
    }

    private void accuse(Ranks nodes) {
        accused = accused.union(nodes.filter(node -> node != self && members.contains(node)));
    }

    private void complain(Ranks silent, boolean doubts) {
        Ranks nodes = silent.minus(Ranks.of(root)).union(isLeaving ? Ranks.of(self) : Ranks.of());
        if (self != root && (doubts || !nodes.isEmpty())) {
            send(root, new Suspicion(nodes));
        }
    }

    private void onHeartbeat(Heartbeat beat) {
        boolean isMinority = voters.contains(self) && !Voters.isMajority(voters.minus(beat.silentVoters()), voters);
        isRootSilent = isRootGone
                || beat.silent().contains(root)
                || beat.silentVoters().contains(root);
        // A root that hears no majority may be the one that is deaf.
        if (self == root && !isMinority) {
            accuse(beat.silent().union(beat.silentVoters()));
        }
        Ranks rivals = isRootSilent && voters.contains(self) ? voters.minus(Ranks.of(root, self)) : Ranks.of();
        send(beat.watched().minus(rivals), new Beat(term));
        send(rivals, new Suspicion(Ranks.of(root)));
        complain(beat.silent(), beat.doubts());
        pause = Math.max(0, pause - 1);
        stalled = isMinority || isRootSilent || wants() ? stalled + 1 : 0;
        if (stalled > (isMinority || (isRootSilent && voters.size() == 1) ? haste : beat.patience())) {
            send(beat.watched().union(Ranks.of(root)).minus(Ranks.of(self)), new Suspicion(Ranks.of(self)));
            ended = true;
            emit(new MembershipEffect.End());
        } else {
            act();
        }
    }

    private boolean admits() {
        return hasApplicants && isRunning && !isLeaving;
    }

    /** A root that is closed first begins a term with itself, and leaves when that has been handed over. */
    private boolean wants() {
        if (self != root) {
            return isRootSilent && Voters.isMajority(claims.union(Ranks.of(self)), voters);
        }
        return !accused.isEmpty() || admits() || (isLeaving && (isRunning || !beganLeaving));
    }

    private void act() {
        if (pause > 0 || !wants()) {
            return;
        } else if (self != root) {
            emit(new Want(Ranks.of(root), false));
        } else {
            emit(new Want(beganLeaving && isRunning ? accused.union(Ranks.of(self)) : accused, admits()));
        }
    }
}
