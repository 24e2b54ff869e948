package io.espalier.core.membership;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Message;
import io.espalier.core.membership.MembershipMessage.Beat;
import io.espalier.core.membership.MembershipMessage.Suspicion;
import io.espalier.core.membership.MembershipMessage.View;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Who is lost, as one node knows it. Each method is the operator of that name in the spec's {@code MembershipNode}. */
public final class Membership extends Machine {
    private final transient Layout layout;

    private final int self;
    private long epoch;
    private Ranks lost = Ranks.of();
    private int size;
    private Ranks suspects = Ranks.of();
    private boolean ended;

    /** Asked for at every tick, and changed only by a view. */
    private transient @Nullable Ranks neighbours;

    /** The tree starts with the first {@code founders} of the layout's nodes. */
    public Membership(int self, int founders, Layout layout) {
        this.self = self;
        this.size = founders;
        this.layout = layout;
    }

    public long epoch() {
        return epoch;
    }

    public boolean hasEnded() {
        return ended;
    }

    public Ranks lost() {
        return lost;
    }

    /** Returns the peers whose silence is to become a {@link MembershipInput.Suspect}. */
    public Ranks watched() {
        if (ended) {
            return Ranks.of();
        }
        Ranks watched = neighbours().minus(suspects);
        return !suspects.isEmpty() && suspects.contains(layout.parent(self, lost))
                ? watched.union(Ranks.of(ROOT))
                : watched;
    }

    /** Returns this node's children in its epoch. */
    public Ranks children() {
        return neighbours().filter(node -> node > self);
    }

    /** Returns the nodes that this one has accused, or that the root is about to declare lost. */
    public Ranks suspects() {
        return suspects;
    }

    private Ranks neighbours() {
        if (neighbours == null) {
            neighbours = findNeighbours();
        }
        return neighbours;
    }

    private Ranks findNeighbours() {
        if (self >= size) {
            return Ranks.of(ROOT);
        }
        Ranks children = layout.children(self, lost).filter(node -> node < size);
        return self == ROOT ? children : children.union(Ranks.of(layout.parent(self, lost)));
    }

    @Override
    protected void handle(Input input) {
        if (ended) {
            return;
        }
        if (input instanceof Input.Receive receive) {
            onReceive(receive.from(), receive.message());
        } else if (input instanceof Input.Tick) {
            onTick();
        } else if (input instanceof MembershipInput.Suspect suspect) {
            onSuspect(suspect.peer());
        } else if (input instanceof MembershipInput.Doubt) {
            onDoubt();
        } else if (input instanceof MembershipInput.Evict evict) {
            accuse(Ranks.of(evict.node()));
        } else if (input instanceof MembershipInput.Postpone postpone) {
            onPostpone(postpone.from(), postpone.nodes());
        } else if (input instanceof MembershipInput.Grow grow) {
            onGrow(grow.size());
        } else if (input instanceof MembershipInput.Leave) {
            onLeave();
        } else {
            throw foreign(input);
        }
    }

    /** The root answers any suspicion, so an empty one shows whether this node can hear. Others go at each tick anyway. */
    private void onDoubt() {
        if (self != ROOT && suspects.isEmpty()) {
            send(ROOT, new Suspicion(suspects));
        }
    }

    private void onPostpone(int from, Ranks nodes) {
        if (!lost.contains(from) && !suspects.contains(from)) {
            suspects = suspects.union(nodes.minus(lost).minus(Ranks.of(ROOT)));
        }
        if (!nodes.contains(from)) {
            send(from, new View(epoch, lost, size));
        }
    }

    private void onTick() {
        if (self == ROOT && !suspects.isEmpty()) {
            install(new View(epoch + 1, lost.union(suspects), size));
            return;
        }
        send(neighbours(), new Beat(epoch));
        if (!suspects.isEmpty()) {
            send(ROOT, new Suspicion(suspects));
        }
    }

    private void onGrow(int newSize) {
        if (self == ROOT && newSize > size) {
            install(new View(epoch + 1, lost, newSize));
        }
    }

    private void onSuspect(int peer) {
        // Nobody can declare the root lost, so a node that cannot hear it goes itself.
        if (peer == ROOT) {
            onLeave();
        } else {
            accuse(Ranks.of(peer));
        }
    }

    private void onLeave() {
        if (self == ROOT) {
            install(new View(epoch + 1, lost.union(Ranks.of(ROOT)), size));
        } else {
            send(self < size ? neighbours().union(Ranks.of(ROOT)) : Ranks.of(), new Suspicion(Ranks.of(self)));
            end();
        }
    }

    private void onReceive(int from, Message message) {
        if (message instanceof View view) {
            if (self != ROOT && view.epoch() > epoch) {
                install(view);
            }
        } else if (message instanceof Beat beat) {
            if (beat.epoch() < epoch || (self == ROOT && from >= size)) {
                send(from, new View(epoch, lost, size));
            } else if (beat.epoch() > epoch) {
                // The sender may be a new neighbour that this node has yet to hear of.
                send(from, new Beat(epoch));
            }
        } else if (message instanceof Suspicion suspicion) {
            onSuspicion(from, suspicion.nodes());
        } else {
            throw foreign(message);
        }
    }

    private void onSuspicion(int from, Ranks nodes) {
        // A lost node's word counts for nothing: after a thaw it would suspect everyone.
        if (!lost.contains(from)) {
            accuse(nodes);
        }
        if (self == ROOT && !nodes.contains(from)) {
            send(from, new View(epoch, lost, size));
        }
    }

    private void accuse(Ranks nodes) {
        Ranks fresh = nodes.minus(lost.union(suspects).union(Ranks.of(ROOT, self)));
        if (fresh.isEmpty()) {
            return;
        }
        if (self == ROOT) {
            install(new View(epoch + 1, lost.union(fresh), size));
        } else {
            suspects = suspects.union(fresh);
            send(ROOT, new Suspicion(suspects));
        }
    }

    private void install(View view) {
        boolean lostMore = !view.lost().equals(lost);
        epoch = view.epoch();
        lost = view.lost();
        size = view.size();
        neighbours = null;
        suspects = suspects.minus(lost);
        if (self != ROOT && lost.contains(self)) {
            end();
            return;
        }
        send(layout.audience(self, lost).filter(node -> node < size), view);
        if (lost.contains(ROOT)) {
            end();
        } else if (lostMore) {
            emit(new MembershipEffect.Adopt(lost));
        }
    }

    private void end() {
        ended = true;
        emit(new MembershipEffect.End());
    }
}
