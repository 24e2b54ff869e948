package io.espalier.core.daemon;

import io.espalier.core.daemon.Step.Protocol;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.Roster;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.membership.Membership;
import io.espalier.core.membership.MembershipEffect;
import java.util.ArrayList;
import java.util.List;

/** All of one node's machines, wired together. It adds no rule of its own. Not thread-safe. */
public final class Daemon {
    /** The group in which every node is one member. */
    public static final long WORLD = 0;

    private final int self;
    private final Membership membership;
    private final TreeFence fence;

    public Daemon(int self, Setup setup) {
        Layout layout = setup.layout();
        this.self = self;
        this.membership = new Membership(self, layout);
        this.fence = new TreeFence(self, layout, Roster.onePerNode(setup.size()), setup.resultLimit());
    }

    /** For questions only; inputs go through {@link #toMembership}. */
    public Membership membership() {
        return membership;
    }

    /** For questions only; inputs go through {@link #toFence}. */
    public TreeFence fence() {
        return fence;
    }

    public List<Step> toFence(Input input) {
        return List.of(new Step(self, Protocol.FENCE, WORLD, input, fence.react(input)));
    }

    public List<Step> toMembership(Input input) {
        List<Effect> effects = membership.react(input);
        List<Step> steps = new ArrayList<>();
        steps.add(new Step(self, Protocol.MEMBERSHIP, WORLD, input, effects));
        for (Effect effect : effects) {
            if (effect instanceof MembershipEffect.Adopt adopt) {
                steps.addAll(toFence(new FenceInput.Adopt(adopt.lost())));
            }
        }
        return steps;
    }

    /** A message for a group that this node does not have counts as lost. */
    public List<Step> receive(int from, Envelope envelope) {
        Input input = new Input.Receive(from, envelope.message());
        if (envelope.message() instanceof FenceMessage) {
            return envelope.group() == WORLD ? toFence(input) : List.of();
        }
        return toMembership(input);
    }
}
