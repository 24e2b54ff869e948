package io.espalier.kit.driver;

import static io.espalier.core.Tree.ROOT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.Tree;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.GroupMembers;
import io.espalier.core.fence.Outcome;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import io.espalier.core.machine.Terms;
import io.espalier.core.membership.ClosingMessage;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.CallId;
import io.espalier.core.node.Envelope;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.NumberedCore;
import io.espalier.core.node.Output;
import io.espalier.core.node.ProtocolEvent;
import io.espalier.core.node.Protocols;
import io.espalier.core.node.Request;
import io.espalier.core.node.Setup;
import io.espalier.core.node.Step;
import io.espalier.core.node.Timer;
import io.espalier.core.routing.ReliableChannel;
import io.espalier.core.routing.Routing;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.sim.VirtualClock;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frames;
import io.espalier.node.wire.WireException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** One run of the {@link Adapter}: it translates between the driver protocol and a {@link NumberedCore}. */
final class AdaptedNode {
    private static final int RESULT_LIMIT = 512 << 20;
    private static final int TAG = 0;

    /** A mixed tree has no handshake, so any will do. */
    private static final long LIFE = 1;

    /** The driver stands in for membership, so the core's own failure detector must never speak. */
    private static final long LOSS_TIMEOUT_NANOS = DAYS.toNanos(36_500);

    private final int self;
    private final int size;
    private final NumberedCore core;
    private final AtomicLong now = new AtomicLong();
    private final VirtualClock clock = new VirtualClock(now::get);
    private final List<GroupInfo> groups = new ArrayList<>();
    private final List<ObjectNode> effects = new ArrayList<>();

    /** The inputs that the node gives itself. A mixed tree has no marks, so it answers its own in the peer's name. */
    private final Queue<Supplier<List<Output>>> followUps = new ArrayDeque<>();

    private int unsettled;

    AdaptedNode(Fields start, long graceMillis) {
        Shape shape = Shape.parse(start.text("shape"));
        int nodes = start.array("parents").size();
        Tree tree = shape.tree(nodes);
        for (int node = 0; node < nodes; node++) {
            if (start.array("parents").get(node).asInt(Integer.MAX_VALUE) != tree.parent(node)) {
                throw new BadInputException("\"parents\" is not the tree of the shape " + shape);
            }
        }
        Release release = Release.parse(start.text("release"));
        Setup setup = new Setup(
                nodes,
                nodes,
                0,
                shape,
                release,
                Routing.TREE,
                RESULT_LIMIT,
                Setup.WINDOW,
                Setup.WINDOW_BYTES,
                Setup.HOLD_LIMIT);
        int most = Integer.MAX_VALUE;
        this.size = nodes;
        this.self = start.number("node", nodes - 1);
        this.core = new NumberedCore(
                new NodeConfig(
                        self,
                        setup,
                        Ranks.of(),
                        most,
                        most,
                        most,
                        most,
                        MILLISECONDS.toNanos(graceMillis),
                        MILLISECONDS.toNanos(250),
                        LOSS_TIMEOUT_NANOS,
                        LOSS_TIMEOUT_NANOS,
                        NodeConfig.NO_CLOSE_TIMEOUT),
                LIFE,
                peer -> Optional.empty());
        for (JsonNode listed : start.array("groups")) {
            int[] homes = new Fields(Program.line("group").set("groups", listed))
                    .numbers("groups", nodes - 1).stream()
                            .mapToInt(node -> node)
                            .toArray();
            groups.add(new GroupInfo(groups.size(), "" + groups.size(), 0, GroupMembers.of(tree, homes), null));
        }
    }

    List<ObjectNode> answer(String type, Fields input) {
        now.set(input.number("now"));
        effects.clear();
        boolean wasIdle = isIdle();
        switch (type) {
            case "start" -> start();
            case "enter" -> {
                GroupInfo group = group(input);
                long timeout = MILLISECONDS.toNanos(input.number("timeout"));
                perform(core.enter(core.nextCall(group, member(group)), payload(input), timeout));
            }
            case "cancel" ->
                perform(core.cancel(new CallId(group(input).id(), member(group(input)), input.number("round"))));
            case "post" ->
                post(new Request.Send(ProcessName.daemon(0, input.number("to", size - 1)), TAG, payload(input)));
            case "broadcast" -> post(new Request.Broadcast(ProcessName.DAEMONS, TAG, payload(input)));
            case "receive" -> perform(core.receive(input.number("from", size - 1), decode(input.text("message"))));
            case "lost" -> lose(input.ranks("nodes", size - 1));
            case "tick" -> clock.fireDue();
            default -> throw new BadInputException("there is no input '" + type + "'");
        }
        while (!followUps.isEmpty()) {
            perform(followUps.remove().get());
        }
        // An idle node's heartbeat would send only beats, which a mixed tree does not have.
        if (isIdle()) {
            clock.cancel(Timer.HEARTBEAT);
        } else if (wasIdle) {
            clock.set(Timer.HEARTBEAT, MILLISECONDS.toNanos(250));
        }
        ObjectNode done = Program.line("done");
        effects.add(clock.next() == VirtualClock.NEVER ? done : done.put("wake", clock.next()));
        return List.copyOf(effects);
    }

    private boolean isIdle() {
        Protocols protocols = core.protocols();
        return unsettled == 0
                && protocols.broadcast().behind().isEmpty()
                && !protocols.fences().isAnyUnderWay();
    }

    // Inputs

    private void start() {
        clock.start(timer -> perform(core.fire(timer)));
        perform(core.subscribe(TAG));
        groups.forEach(group -> perform(core.declare(group)));
    }

    private GroupInfo group(Fields input) {
        int id = input.number("group", Integer.MAX_VALUE);
        if (id >= groups.size() || groups.get(id).roster().membersOn(self).isEmpty()) {
            throw new BadInputException("node " + self + " is not in that group");
        }
        return groups.get(id);
    }

    private int member(GroupInfo group) {
        return group.roster().membersOn(self).iterator().nextInt();
    }

    private static Payload payload(Fields input) {
        return Payload.wrap(input.text("data").getBytes(UTF_8));
    }

    private void post(Request request) {
        unsettled++;
        perform(core.post(request));
    }

    private Envelope decode(String hex) {
        try {
            if (Frames.decode(HexFormat.of().parseHex(hex), size) instanceof Frame.Post post
                    && isOfMixedTree(post.envelope().message())) {
                return post.envelope();
            }
            throw new BadInputException(
                    "a mixed tree has no frames of membership, closing or flow control, or between transports");
        } catch (WireException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }

    private static boolean isOfMixedTree(Message message) {
        return !(message instanceof MembershipMessage
                || message instanceof ClosingMessage
                || message instanceof FlowMessage);
    }

    /** Gives the core the news as membership would. */
    private void lose(Ranks lost) {
        if (self != ROOT) {
            perform(core.receive(ROOT, new Envelope(0, 0, new MembershipMessage.View(lost.size(), lost, size))));
        } else {
            // In one message, so that an abort blames all that were lost together.
            perform(core.receive(ROOT, new Envelope(0, 0, new MembershipMessage.Suspicion(lost))));
        }
    }

    // Outputs

    private void perform(List<Output> outputs) {
        for (Output output : outputs) {
            if (output instanceof Output.Send send && send.envelope().message() instanceof FlowMessage.Mark mark) {
                Envelope echo = new Envelope(send.envelope().group(), 0, new FlowMessage.Echo(mark.round()));
                send.peers().forEach(peer -> followUps.add(() -> core.receive(peer, echo)));
            } else if (output instanceof Output.Send send
                    && isOfMixedTree(send.envelope().message())) {
                send.peers().forEach(peer -> send(peer, send.envelope()));
            } else if (output instanceof Output.SetTimer set) {
                clock.set(set.timer(), set.nanos());
            } else if (output instanceof Output.CancelTimer cancel) {
                clock.cancel(cancel.timer());
            } else if (output instanceof Output.CallEnded ended) {
                Optional.ofNullable(ended.timer()).ifPresent(timer -> clock.cancel(timer));
                int group = (int) ended.call().group();
                effects.add(outcome(groups.get(group).roster(), ended.outcome())
                        .put("group", group)
                        .put("round", ended.call().round()));
            } else if (output instanceof ProtocolEvent.Arrived arrived) {
                followUps.add(() -> core.consumed(arrived));
                effects.add(Program.line(arrived.broadcast() ? "delivered" : "received")
                        .put("from", arrived.source().rank())
                        .put("data", text(arrived.data())));
            } else if (output instanceof Step step) {
                step.effects().forEach(effect -> noteSettled(effect));
            }
        }
    }

    private void send(int peer, Envelope envelope) {
        Message message = envelope.message();
        String group = envelope.group() == 0 ? "" : " in group " + envelope.group();
        effects.add(Program.line("send")
                .put("to", peer)
                .put("message", HexFormat.of().formatHex(Frames.encode(new Frame.Post(envelope))))
                .put("label", Terms.kindOf(message.getClass()) + " " + message.round() + group));
    }

    private void noteSettled(Effect effect) {
        if (effect instanceof ReliableChannel.Settle settle) {
            unsettled--;
            if (settle.parcel().purpose() == Parcel.Purpose.MESSAGE) {
                effects.add(Program.line("settled")
                        .put("to", settle.target().node())
                        .put("outcome", "" + Terms.of(settle.outcome())));
            }
        }
    }

    private static ObjectNode outcome(GroupMembers members, Outcome outcome) {
        if (outcome instanceof Outcome.Completed completed) {
            ObjectNode line = Program.line("completed");
            ArrayNode data = line.putArray("data");
            for (int member = 0; member < members.size(); member++) {
                data.add(text(completed.data().get(member)));
            }
            return line;
        } else if (outcome instanceof Outcome.Aborted aborted) {
            AbortReason reason = aborted.verdict();
            ObjectNode line = Program.line("aborted").put("cause", "" + Terms.of(reason.cause()));
            ArrayNode blamed = line.putArray("blamed");
            reason.blamedNodes(members).forEach(node -> blamed.add(node));
            return line;
        }
        return Program.line("unknown");
    }

    private static String text(Payload payload) {
        return new String(payload.toArray(), UTF_8);
    }
}
