package io.espalier.core.node;

import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.EarlyMessageBuffer;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.flow.RepeatFilter;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.membership.ClosingMessage.Decided;
import io.espalier.core.node.Step.Protocol;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The fences of all groups that involve one node, behind their buffer. Spec: the wiring in {@code Collective}. */
public final class Fences {
    private final int self;
    private final Setup setup;
    private final Layout layout;
    private final List<ProtocolEvent> events;
    private final EarlyMessageBuffer buffer;

    /** Groups open in the order of their ids. */
    private final Map<Long, Open> open = new LinkedHashMap<>();

    /** The fences that have had an input since a tick found them idle. The others cost nothing at a heartbeat. */
    private final Map<Long, Open> active = new TreeMap<>();

    /** The one that was last looked up. A round asks for its group a dozen times. */
    private @Nullable Open recent;

    private static final class Open {
        final long id;
        final GroupInfo group;
        final TreeFence fence;
        final RepeatFilter filter = new RepeatFilter();
        long roundAtLastTick;
        boolean isActive;

        /** The member at or below this node whose entry came last. */
        int last;

        Open(GroupInfo group, TreeFence fence) {
            this.id = group.id();
            this.group = group;
            this.fence = fence;
        }
    }

    /** Every step is added to {@code events}. */
    Fences(int self, Setup setup, List<ProtocolEvent> events) {
        this.self = self;
        this.setup = setup;
        this.layout = setup.layout();
        this.events = events;
        this.buffer = new EarlyMessageBuffer(setup.holdLimit());
        if (self < setup.size()) {
            GroupInfo world = GroupInfo.world(setup.size());
            open.put(world.id(), new Open(world, new TreeFence(self, layout, world.roster(), setup.resultLimit())));
        }
    }

    private @Nullable Open find(long group) {
        if (recent == null || recent.id != group) {
            recent = open.get(group);
        }
        return recent;
    }

    /** Returns null if the group is not open here. */
    @Nullable
    TreeFence fenceOf(long group) {
        Open known = find(group);
        return known == null ? null : known.fence;
    }

    /** For questions only; inputs go through the daemon. */
    public Optional<TreeFence> of(long group) {
        return Optional.ofNullable(fenceOf(group));
    }

    /** Returns null if the group is not open here. */
    @Nullable
    RepeatFilter filterOf(long group) {
        Open known = find(group);
        return known == null ? null : known.filter;
    }

    int lastOf(long group) {
        Open known = find(group);
        return known == null ? 0 : known.last;
    }

    /** Returns the last decided round of each group that has one. */
    List<Decided> decided() {
        List<Decided> rounds = new ArrayList<>();
        open.forEach((group, known) -> {
            if (known.fence.decided() > 0) {
                rounds.add(new Decided(group, known.fence.decided()));
            }
        });
        return rounds;
    }

    public boolean isAnyUnderWay() {
        for (Open known : active.values()) {
            if (known.fence.isUnderWay()) {
                return true;
            }
        }
        return false;
    }

    public boolean hasPassedHoldLimit() {
        return buffer.hasOverflowed();
    }

    /** Returns whether this node is waiting for news that the root had when it had decided this round. */
    boolean awaits(long group, long round) {
        return of(group)
                .filter(fence -> fence.isUnderWay() && fence.decided() < round)
                .isPresent();
    }

    void open(GroupInfo group, Ranks lost) {
        if (group.roster().involved().contains(self)) {
            open.put(group.id(), new Open(group, new TreeFence(self, layout, group.roster(), setup.resultLimit())));
            if (!lost.isEmpty()) {
                toFence(group.id(), new Input.Adopt(lost));
            }
            toBuffer(new EarlyMessageBuffer.Open(group.id(), group.roster()));
        }
    }

    void release(long group) {
        if (open.containsKey(group)) {
            toFence(group, new Input.End());
            open.remove(group);
            recent = null;
            active.remove(group);
            toBuffer(new EarlyMessageBuffer.Release(group));
        }
    }

    /** The world is open from the start, so it needs no buffer. */
    void receive(Input.Receive input, long group, FenceMessage message, int last) {
        Open known = message instanceof FenceMessage.Contribution ? find(group) : null;
        if (known != null && message.round() >= known.fence.openRound()) {
            known.last = last;
        }
        if (group == Protocols.WORLD) {
            toFence(group, input);
        } else {
            toBuffer(EarlyMessageBuffer.Arrive.of(input.from(), group, message));
        }
    }

    void tick() {
        if (!active.isEmpty()) {
            active.values().removeIf(known -> !tick(known));
        }
    }

    /** Returns whether the fence stays active. */
    private boolean tick(Open known) {
        // A round that began since the last tick has had no time to lose anything.
        if (known.roundAtLastTick != known.fence.openRound()) {
            known.roundAtLastTick = known.fence.openRound();
        } else if (known.fence.isUnderWay()) {
            toFence(known.group.id(), new Input.Tick());
        } else {
            known.isActive = false;
        }
        return known.isActive;
    }

    void toAll(Input input) {
        open.keySet().forEach(group -> toFence(group, input));
    }

    /** A timer may outlive its group. */
    void toFence(long group, Input input) {
        Open known = find(group);
        if (known == null) {
            return;
        }
        TreeFence fence = known.fence;
        long decided = fence.decided();
        boolean wasUnderWay = fence.isUnderWay();
        List<Effect> effects = fence.react(input);
        if (Step.isWorthRecording(input, effects)) {
            events.add(new Step(self, Protocol.FENCE, group, input, effects));
        }
        if (input instanceof FenceInput.Enter enter && fence.roundOf(enter.member()) > decided) {
            known.last = enter.member();
        }
        // A loss aborts the next round even if nobody has entered it, as at the end of every job. That is no news.
        if (fence.decided() > decided && (wasUnderWay || fence.verdict().cause() != AbortReason.Cause.LOST)) {
            events.add(new Output.RoundEnded(known.group, fence.decided(), fence.verdict(), known.last));
        }
        if (!known.isActive) {
            known.isActive = true;
            active.put(group, known);
        }
    }

    private void toBuffer(Input input) {
        List<Effect> effects = buffer.react(input);
        events.add(new Step(self, Protocol.GATE, Protocols.WORLD, input, effects));
        for (Effect effect : effects) {
            if (effect instanceof EarlyMessageBuffer.Pass pass) {
                toFence(pass.group(), new Input.Receive(pass.from(), pass.message()));
            }
        }
    }
}
