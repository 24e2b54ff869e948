package io.espalier.core.node;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.NodeMap;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Parcel.Purpose;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Membership;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.membership.MembershipInput;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Step.Protocol;
import java.util.List;

/** The {@link Protocols} of a numbered tree, which stays as it was laid out and is repaired around each loss. */
public final class NumberedProtocols extends Protocols {
    /**
     * The root declares this many losses in a row at once, and regains one with each heartbeat. Any more wait for the
     * next heartbeat and share a view, because each view costs a message to every node.
     */
    static final int PROMPT_VIEWS = 8;

    private final Membership membership;
    private long postponesFromEpoch = PROMPT_VIEWS;

    /** {@code routes} holds the foreign families to whose heads this node has a link. */
    public NumberedProtocols(int self, Setup setup, Ranks routes) {
        this(self, setup, routes, Integer.MAX_VALUE);
    }

    /** The root refuses to have more than {@code groupLimit} jobs and named groups open. */
    public NumberedProtocols(int self, Setup setup, Ranks routes, int groupLimit) {
        super(self, setup, setup.layout(), routes, groupLimit);
        this.membership = new Membership(self, setup.size(), setup.layout());
    }

    /** For questions only. */
    public Membership membership() {
        return membership;
    }

    @Override
    public Ranks lost() {
        return membership.lost();
    }

    @Override
    long epoch() {
        return membership.epoch();
    }

    @Override
    public String nameOf(int node) {
        return Integer.toString(node);
    }

    @Override
    public List<ProtocolEvent> receive(int from, Envelope envelope) {
        // Most messages are beats, and testing for a class is quicker than for an interface.
        if (envelope.message() instanceof MembershipMessage.Beat && from >= 0) {
            toMembership(new Input.Receive(from, envelope.message()));
            return finish();
        }
        return super.receive(from, envelope);
    }

    @Override
    void receiveOther(Input.Receive input, long group) {
        if (input.message() instanceof MembershipMessage.Suspicion suspicion && isAmidManyLosses()) {
            toMembership(new MembershipInput.Postpone(input.from(), suspicion.nodes()));
        } else {
            toMembership(input);
        }
    }

    private boolean isAmidManyLosses() {
        return self == ROOT && membership.epoch() >= postponesFromEpoch;
    }

    @Override
    public List<ProtocolEvent> tick() {
        toMembership(new Input.Tick());
        long epoch = membership.epoch();
        postponesFromEpoch = Math.max(epoch, Math.min(postponesFromEpoch + 1, epoch + PROMPT_VIEWS));
        return super.tick();
    }

    public List<ProtocolEvent> suspect(int peer) {
        toMembership(new MembershipInput.Suspect(peer));
        return finish();
    }

    List<ProtocolEvent> doubt() {
        toMembership(new MembershipInput.Doubt());
        return finish();
    }

    List<ProtocolEvent> evict(int node) {
        toMembership(new MembershipInput.Evict(node));
        return finish();
    }

    public List<ProtocolEvent> leave() {
        toMembership(new MembershipInput.Leave());
        return finish();
    }

    @Override
    List<ProtocolEvent> request(long ticket, Request request) {
        return request instanceof Request.Grow grow
                ? grow(ticket, grow.map(), grow.contacts())
                : super.request(ticket, request);
    }

    /** Only the root may grow the tree. Throws if it cannot have this map, and then nothing has changed. */
    public List<ProtocolEvent> grow(long ticket, NodeMap map, Payload contacts) {
        Ranks joins = groups.newcomersOf(map);
        Parcel launch = parcel(Purpose.GROW, ticket, 0, 0, 0, groups.growing(map, contacts));
        toMembership(new MembershipInput.Grow(groups.size() + joins.size()));
        toBroadcast(new Broadcast.Publish(new Entry(joins, launch)));
        return finish();
    }

    private void toMembership(Input input) {
        for (Effect effect : step(Protocol.MEMBERSHIP, membership, input)) {
            if (effect instanceof MembershipEffect.Adopt adopt) {
                toAll(new Input.Adopt(adopt.lost()));
                give(controlPlane.survey());
            }
        }
    }
}
