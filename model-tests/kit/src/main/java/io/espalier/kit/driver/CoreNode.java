package io.espalier.kit.driver;

import static io.espalier.core.Tree.ROOT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Tree;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.daemon.Setup;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.Outcome;
import io.espalier.core.fence.Roster;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.fence.Verdict;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Parcel.Purpose;
import io.espalier.core.machine.Payload;
import io.espalier.core.machine.Terms;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.Courier;
import io.espalier.core.routing.CourierMessage;
import io.espalier.core.routing.Routing;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.WireCodec;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** One run of the {@link Adapter}: the core's machines, with the timers that docs/driver.md gives for mixed trees. */
final class CoreNode {
    private static final long HEARTBEAT_MILLIS = 250;
    private static final int RESULT_LIMIT = 512 << 20;

    private record Group(int id, Roster roster, TreeFence fence) {}

    private final WireCodec wire;
    private final long grace;
    private final int self;
    private final int size;
    private final Map<Integer, Group> groups = new TreeMap<>();
    private final Courier courier;
    private final Broadcast broadcast;

    private final TreeMap<Long, List<Runnable>> timers = new TreeMap<>();
    private final List<ObjectNode> effects = new ArrayList<>();
    private long now;
    private boolean isTickSet;
    private boolean isOut;
    private int epoch;
    private int unsettled;

    CoreNode(Fields start, WireCodec wire, long grace) {
        Tree tree = Tree.ofParents(start.array("parents").stream()
                .mapToInt(parent -> parent.asInt(Integer.MAX_VALUE))
                .toArray());
        Layout layout = new Layout(tree, Release.parse(start.text("release")));
        this.wire = wire;
        this.grace = grace;
        this.size = tree.size();
        this.self = start.number("node", size - 1);
        this.courier = new Courier(new Address(0, self), Ranks.of(), layout, Routing.TREE, Setup.WINDOW);
        this.broadcast = new Broadcast(self, size, layout, false, Setup.WINDOW);
        List<JsonNode> listed = start.array("groups");
        for (int id = 0; id < listed.size(); id++) {
            Fields group = new Fields(Program.line("group").set("groups", listed.get(id)));
            Roster roster = Roster.of(
                    tree,
                    group.numbers("groups", size - 1).stream()
                            .mapToInt(node -> node)
                            .toArray());
            if (roster.involved().contains(self)) {
                groups.put(id, new Group(id, roster, new TreeFence(self, layout, roster, RESULT_LIMIT)));
            }
        }
    }

    List<ObjectNode> answer(String type, Fields input) {
        now = input.number("now");
        effects.clear();
        switch (type) {
            case "start" -> {}
            case "enter" -> enter(group(input), payload(input), input.number("timeout"));
            case "cancel" -> toFence(group(input), new FenceInput.Cancel(member(group(input)), input.number("round")));
            case "post" -> request(input.number("to", size - 1), Purpose.MESSAGE, payload(input));
            case "broadcast" -> request(ROOT, Purpose.BROADCAST, payload(input));
            case "receive" ->
                receive(
                        input.number("from", size - 1),
                        wire.read(HexFormat.of().parseHex(input.text("message")), size));
            case "lost" -> lose(input.ranks("nodes", size - 1));
            case "tick" -> fireTimers();
            default -> throw new BadInputException("there is no input '" + type + "'");
        }
        keepTicking();
        ObjectNode done = Program.line("done");
        effects.add(timers.isEmpty() ? done : done.put("wake", timers.firstKey()));
        return List.copyOf(effects);
    }

    // Inputs

    private Group group(Fields input) {
        Group group = groups.get(input.number("group", Integer.MAX_VALUE));
        if (group == null || group.roster().membersOn(self).isEmpty()) {
            throw new BadInputException("node " + self + " is not in that group");
        }
        return group;
    }

    private int member(Group group) {
        return group.roster().membersOn(self).iterator().nextInt();
    }

    private static Payload payload(Fields input) {
        return Payload.wrap(input.text("data").getBytes(UTF_8));
    }

    private void enter(Group group, Payload payload, long timeout) {
        int member = member(group);
        toFence(group, new FenceInput.Enter(member, payload));
        long round = group.fence().roundOf(member);
        after(timeout, () -> {
            toFence(group, new FenceInput.Deadline(member, round));
            after(grace, () -> toFence(group, new FenceInput.Expire(member, round)));
        });
    }

    private void request(int target, Purpose purpose, Payload data) {
        unsettled++;
        toCourier(new Courier.Post(new Address(0, target), new Parcel(purpose, self, 0, 0, 0, 0, data)));
    }

    private void receive(int from, Envelope envelope) {
        Input input = new Input.Receive(from, envelope.message());
        if (envelope.message() instanceof FenceMessage) {
            groups.values().stream()
                    .filter(group -> group.id() == envelope.group())
                    .forEach(group -> toFence(group, input));
        } else if (envelope.message() instanceof CourierMessage) {
            toCourier(input);
        } else {
            toBroadcast(input);
        }
    }

    private void lose(Ranks lost) {
        epoch = lost.size();
        isOut |= lost.contains(self) || lost.contains(ROOT);
        toAll(isOut ? new Input.End() : new Input.Adopt(lost));
    }

    // Timers

    private void after(long delay, Runnable task) {
        timers.computeIfAbsent(now + Math.min(delay, Long.MAX_VALUE - now), unused -> new ArrayList<>())
                .add(task);
    }

    private void fireTimers() {
        for (var due = timers.firstEntry(); due != null && due.getKey() <= now; due = timers.firstEntry()) {
            timers.remove(due.getKey());
            due.getValue().forEach(Runnable::run);
        }
    }

    private void keepTicking() {
        boolean underWay = unsettled > 0
                || !broadcast.behind().isEmpty()
                || groups.values().stream().anyMatch(group -> group.fence().isUnderWay());
        if (underWay && !isOut && !isTickSet) {
            isTickSet = true;
            after(HEARTBEAT_MILLIS, () -> {
                isTickSet = false;
                toAll(new Input.Tick());
            });
        }
    }

    // Machines, and their effects

    private void toAll(Input input) {
        toCourier(input);
        toBroadcast(input);
        groups.values().forEach(group -> toFence(group, input));
    }

    private void toFence(Group group, Input input) {
        for (Effect effect : sendAll(group.id(), group.fence().react(input))) {
            if (effect instanceof FenceEffect.Tell tell) {
                effects.add(
                        outcome(group, tell.outcome()).put("group", group.id()).put("round", tell.round()));
            } else if (effect instanceof FenceEffect.Inquire inquire) {
                after(grace / 2, () -> toFence(group, new FenceInput.Conclude(inquire.round())));
            }
        }
    }

    private static ObjectNode outcome(Group group, Outcome outcome) {
        if (outcome instanceof Outcome.Completed completed) {
            ObjectNode line = Program.line("completed");
            ArrayNode data = line.putArray("data");
            for (int member = 0; member < group.roster().size(); member++) {
                data.add(text(completed.data().get(member)));
            }
            return line;
        } else if (outcome instanceof Outcome.Aborted aborted) {
            Verdict verdict = aborted.verdict();
            ObjectNode line = Program.line("aborted").put("cause", "" + Terms.of(verdict.cause()));
            ArrayNode blamed = line.putArray("blamed");
            group.roster()
                    .hosts(verdict.absent().union(verdict.cancelled()))
                    .union(verdict.lost().union(verdict.silent()))
                    .forEach(node -> blamed.add(node));
            return line;
        }
        return Program.line("unknown");
    }

    private void toCourier(Input input) {
        for (Effect effect : sendAll(0, courier.react(input))) {
            if (effect instanceof Courier.Deliver deliver && deliver.parcel().purpose() == Purpose.MESSAGE) {
                handOver("received", deliver.source().node(), deliver.parcel());
            } else if (effect instanceof Courier.Deliver deliver && self == ROOT) {
                toBroadcast(new Broadcast.Publish(new Entry(Ranks.of(), deliver.parcel())));
            } else if (effect instanceof Courier.Settle settle) {
                unsettled--;
                if (settle.parcel().purpose() == Purpose.MESSAGE) {
                    effects.add(Program.line("settled")
                            .put("to", settle.target().node())
                            .put("outcome", "" + Terms.of(settle.outcome())));
                }
            }
        }
    }

    private void toBroadcast(Input input) {
        for (Effect effect : sendAll(0, broadcast.react(input))) {
            if (effect instanceof Broadcast.Deliver deliver) {
                handOver(
                        "delivered",
                        deliver.entry().parcel().origin(),
                        deliver.entry().parcel());
            }
        }
    }

    private void handOver(String type, int from, Parcel parcel) {
        effects.add(Program.line(type).put("from", from).put("data", text(parcel.data())));
    }

    /** Sends the messages among a machine's effects, and returns them all. */
    private List<Effect> sendAll(int group, List<Effect> all) {
        for (Effect effect : all) {
            if (effect instanceof Effect.Send send) {
                Message message = send.message();
                String kind = message.getClass().getSimpleName().toLowerCase(Locale.ROOT);
                effects.add(Program.line("send")
                        .put("to", send.to())
                        .put("message", HexFormat.of().formatHex(wire.post(new Envelope(group, epoch, message))))
                        .put("label", kind + " " + message.round() + (group == 0 ? "" : " in group " + group)));
            }
        }
        return all;
    }

    private static String text(Payload payload) {
        return new String(payload.toArray(), UTF_8);
    }
}
