package io.espalier.core.membership;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import java.util.HashMap;
import java.util.Map;

/** Which process may speak as each peer (M1). Each method is the operator of that name in the spec's {@code AdmissionNode}. */
public final class Admission extends Machine {
    /** The input by which a peer introduces itself. It is an answer if this node has dialled. */
    @StoredName("intro")
    public record Intro(int from, Identity identity, boolean isAnswer) implements Input {}

    /** The input by which a peer refuses this node's dial. */
    @StoredName("refused")
    public record Refused(int from) implements Input {}

    /** The effect that lets the peer speak. */
    @StoredName("admit")
    public record Admit(int from) implements Effect {}

    /** The effect that keeps it out. */
    @StoredName("reject")
    public record Reject(int from, Reason reason) implements Effect {}

    /** Why a process is kept out. */
    public enum Reason {
        OTHER_TREE,
        OTHER_LIFE,
        LOST,
        NOT_JOINED
    }

    private final int self;
    private final long life;
    private final Map<Integer, Long> lives = new HashMap<>();
    private long tree;
    private Ranks lost = Ranks.of();

    public Admission(int self, long life) {
        this.self = self;
        this.life = life;
        this.tree = self == ROOT ? life : Identity.NONE;
    }

    /** Returns that of a named tree's member. Its id was given to its life alone, so it is never asked as a root. */
    public static Admission ofMember(long life, long tree) {
        Admission member = new Admission(-1, life);
        member.tree = tree;
        return member;
    }

    public Identity identity(int peer) {
        return new Identity(life, peer < 0 ? lives.getOrDefault(peer, Identity.NONE) : tree);
    }

    /** Returns whether this node has joined by way of the peer, or the peer by way of this node. */
    public boolean hasJoined(int peer) {
        return self == ROOT ? lives.containsKey(peer) : tree != Identity.NONE;
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof Intro intro) {
            onIntro(intro.from(), intro.identity(), intro.isAnswer());
        } else if (input instanceof Refused refused) {
            // Any other peer may be a stranger at that peer's address.
            if (refused.from() == ROOT) {
                emit(new MembershipEffect.End());
            }
        } else if (input instanceof Input.Adopt adopt) {
            lost = adopt.lost();
        } else {
            throw foreign(input);
        }
    }

    private void onIntro(int from, Identity theirs, boolean isAnswer) {
        if (self == ROOT) {
            emit(atRoot(from, theirs));
        } else if (tree != Identity.NONE) {
            emit(theirs.tree() == tree ? new Admit(from) : new Reject(from, Reason.OTHER_TREE));
        } else if (from == ROOT && isAnswer) {
            tree = theirs.tree();
            emit(new Admit(from));
        } else {
            // A root that dials has yet to see this life, and may mean an earlier one at the same address.
            emit(new Reject(from, Reason.NOT_JOINED));
        }
    }

    private Effect atRoot(int from, Identity theirs) {
        Long known = lives.get(from);
        if (theirs.tree() != Identity.NONE && theirs.tree() != life) {
            return new Reject(from, Reason.OTHER_TREE);
        } else if (known != null) {
            return known == theirs.life() ? new Admit(from) : new Reject(from, Reason.OTHER_LIFE);
        } else if (lost.contains(from)) {
            return new Reject(from, Reason.LOST);
        }
        lives.put(from, theirs.life());
        return new Admit(from);
    }
}
