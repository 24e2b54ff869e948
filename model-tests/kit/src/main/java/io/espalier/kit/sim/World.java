package io.espalier.kit.sim;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.daemon.Daemon;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.daemon.Event;
import io.espalier.core.daemon.Listing;
import io.espalier.core.daemon.Setup;
import io.espalier.core.daemon.Step;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.Gate;
import io.espalier.core.fence.Roster;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.routing.CourierMessage;
import io.espalier.kit.BadInputException;
import io.espalier.kit.sim.Network.Packet;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Real daemons on a simulated network. It carries out their effects, and has the logs judge what users would see. */
final class World {
    private static final int MOST_IN_FLIGHT = 200_000;

    final Setup setup;
    final Network network = new Network();
    final PostLog post;
    final Map<Long, FenceLog> fences = new TreeMap<>();
    final BitSet crashed = new BitSet();
    final BitSet frozen = new BitSet();
    final BitSet ended = new BitSet();
    final Set<Situation> reached = EnumSet.noneOf(Situation.class);
    final Observer observer;
    long deliveries;

    private final Tree tree;
    private final List<Daemon> daemons;
    private final int[] knownLosses;

    World(Setup setup, Observer observer) {
        this.setup = setup;
        this.observer = observer;
        this.tree = setup.layout().tree();
        this.post = new PostLog(setup);
        this.daemons = IntStream.range(0, setup.maxSize())
                .<Daemon>mapToObj(id -> new Daemon(id, setup, Ranks.of()))
                .toList();
        this.knownLosses = new int[setup.maxSize()];
        fences.put(
                Daemon.WORLD,
                new FenceLog(new Listing(Daemon.WORLD, "world", 0, Roster.onePerNode(setup.size()), null), tree));
    }

    Daemon daemon(int node) {
        return daemons.get(node);
    }

    /** Returns how many nodes the root has let join. */
    int size() {
        return daemon(ROOT).directory().size();
    }

    Ranks declaredLost() {
        return daemon(ROOT).membership().lost();
    }

    boolean isGone(int node) {
        return crashed.get(node) || ended.get(node);
    }

    boolean isRunning(int node) {
        return !crashed.get(node) && !frozen.get(node);
    }

    FenceLog log(long group) {
        FenceLog log = fences.get(group);
        if (log == null) {
            throw new Violation(
                    "Independence", "a node runs a fence for group " + group + ", which the root never opened");
        }
        return log;
    }

    /** The packet has been taken off the network. */
    void deliver(Packet packet) {
        if (crashed.get(packet.to()) || network.isCut(packet)) {
            return;
        }
        deliveries++;
        Daemon receiver = daemon(packet.to());
        if (packet.envelope().message() instanceof FenceMessage message) {
            receiver.fences().of(packet.envelope().group()).ifPresent(fence -> notice(packet, message, fence));
        }
        perform(packet.to(), receiver.receive(packet.from(), packet.envelope()));
    }

    private void notice(Packet packet, FenceMessage message, TreeFence fence) {
        if (packet.isCopy() && message.round() < fence.openRound()) {
            reached.add(Situation.STALE_DUPLICATE);
        } else if (message instanceof FenceMessage.Contribution && message.round() > fence.decided() + 1) {
            reached.add(Situation.EARLY_CONTRIBUTION);
        }
    }

    void perform(int node, List<Event> events) {
        boolean ends = false;
        for (Event event : events) {
            if (event instanceof Step step) {
                observer.step(step);
                for (Effect effect : step.effects()) {
                    ends |= effect instanceof MembershipEffect.End;
                    perform(step, effect);
                }
            } else if (event instanceof Event.Arrived arrived) {
                post.arrived(node, arrived);
            } else if (event instanceof Event.Done done) {
                post.answered(done.ticket(), true, declaredLost());
            } else if (event instanceof Event.Failed failed) {
                post.answered(failed.ticket(), false, declaredLost());
            } else if (event instanceof Event.Opened opened && node == ROOT) {
                fences.put(opened.listing().id(), new FenceLog(opened.listing(), tree));
            }
        }
        if (ends) {
            ended.set(node);
            perform(node, daemon(node).end());
        }
    }

    private void perform(Step step, Effect effect) {
        int node = step.node();
        Input input = step.input();
        if (effect instanceof Effect.Send send) {
            send(step, send);
        } else if (effect instanceof FenceEffect.Tell tell) {
            boolean excused =
                    ended.get(node) || input instanceof FenceInput.Expire || input instanceof FenceInput.Cancel;
            log(step.group()).told(tell, excused, input instanceof Input.End, declaredLost());
        } else if (effect instanceof FenceEffect.Inquire inquire) {
            log(step.group()).inquiry = inquire.round();
        } else if (effect instanceof Broadcast.Deliver deliver) {
            post.delivered(node, deliver);
            noticeIf(deliver.entry().joins().contains(node), Situation.GROWTH);
        } else if (effect instanceof Broadcast.Settle settle) {
            post.settled(settle.number(), declaredLost());
        } else if (effect instanceof Gate.Pass) {
            noticeIf(input instanceof Gate.Open, Situation.HELD_MESSAGE);
        } else if (effect instanceof MembershipEffect.Adopt adopt) {
            if (!adopt.lost().minus(declaredLost()).isEmpty()) {
                throw new Violation(
                        "OneHistory",
                        "node " + node + " takes " + adopt.lost() + " for lost, and the root only " + declaredLost());
            }
            noticeIf(adopt.lost().size() > knownLosses[node] + 1, Situation.TWO_LOSSES_AT_ONCE);
            knownLosses[node] = adopt.lost().size();
        }
    }

    private void send(Step step, Effect.Send send) {
        int node = step.node();
        if (send.to() == node) {
            return;
        }
        if (send.message() instanceof CourierMessage
                && step.input() instanceof Input.Receive receive
                && receive.from() == send.to()
                && receive.message().equals(send.message())) {
            throw new Violation("Reachable", "node " + node + " sent a message back to node " + send.to());
        }
        noticeIf(
                step.input() instanceof Input.Adopt && send.message() instanceof FenceMessage.Contribution,
                Situation.REPAIR_DURING_FENCE);
        if (network.inFlight.size() == MOST_IN_FLIGHT) {
            throw new BadInputException(
                    "the schedule puts more than " + MOST_IN_FLIGHT + " messages in flight at once");
        } else if (!crashed.get(send.to())) {
            long epoch = daemon(node).membership().epoch();
            network.inFlight.add(Packet.of(node, send.to(), new Envelope(step.group(), epoch, send.message())));
        }
    }

    private void noticeIf(boolean condition, Situation situation) {
        if (condition) {
            reached.add(situation);
        }
    }
}
