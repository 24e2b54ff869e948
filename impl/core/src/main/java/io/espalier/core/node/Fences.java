package io.espalier.core.node;

import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.EarlyMessageBuffer;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.GroupMembers;
import io.espalier.core.fence.LocalFence;
import io.espalier.core.fence.PausedFence;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.flow.RepeatFilter;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.membership.ClosingMessage.Decided;
import io.espalier.core.node.Step.Protocol;
import io.espalier.core.term.HandoverMessage.Position;
import io.espalier.core.term.HandoverMessage.Standing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongBiFunction;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The fences of all groups that involve one node, behind their buffer. Spec: the wiring in {@code Collective}. */
public final class Fences {
    private final int self;
    private final Setup setup;
    private Layout layout;
    private final List<ProtocolEvent> events;
    private EarlyMessageBuffer buffer;

    /** Groups open in the order of their ids. */
    private final Map<Long, Open> open = new LinkedHashMap<>();

    /** The fences that have had an input since a tick found them idle. The others cost nothing at a heartbeat. */
    private final Map<Long, Open> active = new TreeMap<>();

    /** The one that was last looked up. A round asks for its group a dozen times. */
    private @Nullable Open recent;

    /** The fence of the last view that was released. Its members find that out by their next call, which must not throw. */
    private @Nullable Open endedView;

    private boolean isPaused;

    private static final class Open {
        final long id;
        final GroupInfo group;
        final LocalFence fence;
        final RepeatFilter filter = new RepeatFilter();
        long roundAtLastTick;
        boolean isActive;

        /** The member at or below this node whose entry came last. */
        int last;

        Open(GroupInfo group, LocalFence fence) {
            this.id = group.id();
            this.group = group;
            this.fence = fence;
        }
    }

    /** Every step is added to {@code events}. */
    Fences(int self, Setup setup, Layout layout, List<ProtocolEvent> events) {
        this.self = self;
        this.setup = setup;
        this.layout = layout;
        this.events = events;
        this.buffer = new EarlyMessageBuffer(setup.holdLimit());
        if (self < setup.size() && !setup.isNamed()) {
            GroupInfo world = GroupInfo.world(setup.size());
            open.put(world.id(), new Open(world, new TreeFence(self, layout, world.roster(), setup.resultLimit())));
        }
    }

    private @Nullable Open find(long group) {
        if (recent == null || recent.id != group) {
            recent = endedView != null && endedView.id == group ? endedView : open.get(group);
        }
        return recent;
    }

    /** Returns null if the group is not open here. */
    @Nullable
    LocalFence fenceOf(long group) {
        Open known = find(group);
        return known == null ? null : known.fence;
    }

    /** For questions only; inputs go through the daemon. */
    public Optional<LocalFence> of(long group) {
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

    boolean isEndedView(long group) {
        return endedView != null && endedView.id == group;
    }

    void open(GroupInfo group, Ranks lost) {
        Ranks lostHosts = lostHostsOf(group);
        if (isPaused || !lostHosts.isEmpty()) {
            openPaused(group);
            if (!isPaused) {
                toFence(group.id(), new PausedFence.Lose(lostHosts, 0));
            }
        } else if (group.roster().involved().contains(self)) {
            put(group, new TreeFence(self, layout, group.roster(), setup.resultLimit()));
            if (!lost.isEmpty() && !setup.isNamed()) {
                toFence(group.id(), new Input.Adopt(lost));
            }
            toBuffer(new EarlyMessageBuffer.Open(group.id(), group.roster()));
        }
    }

    private void put(GroupInfo group, LocalFence fence) {
        open.put(group.id(), new Open(group, fence));
        active.remove(group.id());
        recent = null;
    }

    void release(long group) {
        Open known = open.get(group);
        if (known != null) {
            toFence(group, new Input.End());
            open.remove(group);
            endedView = known.group.view() == null ? endedView : known;
            recent = null;
            active.remove(group);
            toBuffer(new EarlyMessageBuffer.Release(group));
        }
    }

    // From term to term. Only the root and the members' own nodes keep a fence's state.

    /** Returns the nodes that a term's tree lacks. A numbered tree keeps its lost nodes. */
    private Ranks lostHostsOf(GroupInfo group) {
        return setup.isNamed() ? group.roster().hosts().minus(layout.nodes()) : Ranks.of();
    }

    private void openPaused(GroupInfo group) {
        if (self == layout.root() || group.roster().isHost(self)) {
            put(group, new PausedFence(self, group.roster().membersOn(self)));
            // Whoever reads a trace finds the roster here.
            toBuffer(new EarlyMessageBuffer.Open(group.id(), group.roster()));
        }
    }

    void pause(Layout next, List<GroupInfo> groups) {
        layout = next;
        isPaused = true;
        active.clear();
        recent = null;
        for (GroupInfo group : groups) {
            Open known = open.get(group.id());
            if (known == null) {
                openPaused(group);
            } else if (self != layout.root() && !group.roster().isHost(self)) {
                open.remove(group.id());
            } else if (known.fence instanceof TreeFence running) {
                put(group, new PausedFence(running));
            }
        }
    }

    List<Position> positions() {
        return open.values().stream()
                .map(known -> new Position(known.id, known.fence.decided(), ((PausedFence) known.fence).entered()))
                .sorted((one, other) -> Long.compare(one.group(), other.group()))
                .toList();
    }

    /** Sends a peer the decisions that it lacks. */
    void share(int peer, Standing theirs) {
        for (Position position : theirs.fences()) {
            Open known = open.get(position.group());
            if (known != null && known.fence.decided() > position.decided()) {
                toFence(known.id, new PausedFence.Share(peer, position.decided()));
            }
        }
    }

    /** {@code doubted} gives, for a host and a group, the last round that an earlier root may have had that host's part of. */
    void endWhereLost(ToLongBiFunction<Integer, Long> doubted) {
        for (Open known : open.values()) {
            Ranks lost = lostHostsOf(known.group);
            if (!lost.isEmpty()) {
                long round = known.group.roster().hosts().minus(lost).stream()
                        .mapToLong(host -> doubted.applyAsLong(host, known.id))
                        .min()
                        .orElse(0);
                toFence(known.id, new PausedFence.Lose(lost, round));
            }
        }
    }

    void resume(List<GroupInfo> groups) {
        isPaused = false;
        buffer = new EarlyMessageBuffer(setup.holdLimit());
        for (GroupInfo group : groups) {
            GroupMembers roster = group.roster().in(layout);
            if (lostHostsOf(group).isEmpty() && roster.involved().contains(self)) {
                PausedFence earlier =
                        fenceOf(group.id()) instanceof PausedFence kept ? kept : new PausedFence(self, Ranks.of());
                put(group, new TreeFence(earlier, layout, roster, setup.resultLimit()));
                toBuffer(new EarlyMessageBuffer.Open(group.id(), roster));
                toFence(group.id(), new Input.Tick());
            }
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
        LocalFence fence = known.fence;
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
