package io.espalier.suite.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Release;
import io.espalier.core.Tree;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Payload;
import io.espalier.kit.Fields;
import io.espalier.kit.driver.Program;
import io.espalier.suite.slurm.SlurmEffect.Outcome;
import io.espalier.suite.slurm.SlurmMessage.Contribution;
import io.espalier.suite.slurm.SlurmMessage.Result;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A {@link SlurmNode} in one run of the driver.
 *
 * <p>The end of a send and the client's release are notices from the node to itself, so that the driver chooses when
 * they happen. No send fails.
 *
 * <p>Slurm has one timeout for the job, and the driver one for each call. So the timer runs as long as that of the call
 * whose contribution started it, but not past the deadline of the node's own call. If all are equal, that is Slurm's rule.
 */
final class DrivenNode {
    private static final int CHECK_PERIOD_MILLIS = 1_000;

    /** Real nodes do not check their timers in the same instant. */
    private static final int CHECK_SKEW_MILLIS = 300;

    private final int self;
    private final int size;
    private final boolean sendsInline;
    private final SlurmNode machine;
    private final Map<Long, Task> underWay = new HashMap<>();
    private final List<ObjectNode> effects = new ArrayList<>();

    private long notices;
    private long round;
    private long callTimeout;
    private long timeout;

    DrivenNode(Fields start) {
        self = start.number("node", Integer.MAX_VALUE);
        size = start.number("size", Integer.MAX_VALUE);
        Tree tree = Tree.ofParents(
                start.array("parents").stream().mapToInt(JsonNode::asInt).toArray());
        Release release = Release.parse(start.text("release"));
        String shape = start.text("shape");
        boolean tooWide = shape.startsWith("slurm:") && Integer.parseInt(shape.replace("slurm:", "")) > size;
        sendsInline = release.equals(Release.DIRECT);
        machine = new SlurmNode(self, new Layout(tree, release), tooWide);
    }

    List<ObjectNode> answer(String type, Fields input) {
        long now = input.number("now");
        effects.clear();
        switch (type) {
            case "enter" -> enter(input, now);
            case "receive" -> receive(input.number("from", size - 1), new Fields(input.get("message")), now);
            case "tick" -> react(new SlurmInput.Tick(now, timeout));
            default -> {} // Slurm's collective knows neither cancels nor lost nodes.
        }
        ObjectNode done = Program.line("done");
        effects.add(machine.isTiming() ? done.put("wake", checkAfter(Math.max(now, machine.start() + timeout))) : done);
        return List.copyOf(effects);
    }

    private long checkAfter(long time) {
        return time + CHECK_PERIOD_MILLIS - (time + (long) self * CHECK_SKEW_MILLIS) % CHECK_PERIOD_MILLIS;
    }

    private void enter(Fields input, long now) {
        round = input.number("round");
        callTimeout = input.number("timeout");
        timeout = machine.isTiming() ? Math.min(timeout, now + callTimeout - machine.start()) : callTimeout;
        react(new SlurmInput.Enter(Payload.wrap(input.text("data").getBytes(UTF_8)), now));
    }

    private void receive(int from, Fields message, long now) {
        if (message.has("notice")) {
            // The network may copy a notice, but a task ends only once.
            Task task = underWay.remove(message.number("notice"));
            if (task != null) {
                react(new SlurmInput.Complete(task, true));
            }
            return;
        }
        SortedMap<Integer, Entry> data = new TreeMap<>();
        for (JsonNode element : message.array("data")) {
            Fields entry = new Fields(element);
            Payload payload = Payload.wrap(entry.text("payload").getBytes(UTF_8));
            data.put(data.size() + 1, new Entry(entry.number("member", size - 1), payload));
        }
        int seq = message.get("seq").asInt();
        boolean isResult = message.flag("isResult");
        timeout = machine.isTiming() ? timeout : message.number("timeout");
        react(new SlurmInput.Receive(from, isResult ? new Result(seq, data) : new Contribution(seq, data), now));
    }

    private void react(SlurmInput input) {
        String before = machine.state();
        List<Task> blocking = new ArrayList<>();
        for (Effect effect : machine.react(input)) {
            if (effect instanceof Effect.Send send) {
                send(send.to(), (SlurmMessage) send.message());
            } else if (effect instanceof SlurmEffect.Tell tell) {
                tell(tell.outcome());
            } else if (effect instanceof SlurmEffect.Kill && input instanceof SlurmInput.Receive receive) {
                effects.add(Program.line("fatal").put("reason", label(receive.message()) + " in " + before));
            } else if (effect instanceof SlurmEffect.Await await) {
                if (sendsInline && await.task().what() != Task.What.RELEASE) {
                    blocking.add(await.task());
                } else {
                    notice(await.task());
                }
            }
        }
        blocking.forEach(task -> react(new SlurmInput.Complete(task, true)));
    }

    private void send(int to, SlurmMessage message) {
        ArrayNode data = newMessage(to, label(message))
                .put("isResult", message instanceof Result)
                .put("seq", message.seq())
                .put("timeout", callTimeout)
                .putArray("data");
        for (Entry entry : message.data().values()) {
            data.addObject().put("member", entry.member()).put("payload", text(entry));
        }
    }

    private static String label(SlurmMessage message) {
        return (message instanceof Result ? "result " : "contribution ") + message.seq();
    }

    private void notice(Task task) {
        underWay.put(++notices, task);
        newMessage(self, (task.what() == Task.What.RELEASE ? "release-notice " : "send-notice ") + task.seq())
                .put("notice", notices);
    }

    private ObjectNode newMessage(int to, String label) {
        ObjectNode send = Program.line("send").put("to", to).put("label", label);
        effects.add(send);
        return send.putObject("message");
    }

    private void tell(Outcome outcome) {
        ObjectNode end = Program.line(outcome instanceof SlurmEffect.Completed ? "completed" : "aborted");
        effects.add(end.put("group", 0).put("round", round));
        if (outcome instanceof SlurmEffect.Completed completed) {
            // Results are compared by contributor. One that appears twice still shows.
            String[] byMember = new String[size];
            Arrays.fill(byMember, "");
            completed.data().values().forEach(entry -> byMember[entry.member()] += text(entry));
            Arrays.stream(byMember).forEach(end.putArray("data")::add);
        }
    }

    private static String text(Entry entry) {
        return new String(entry.payload().toArray(), UTF_8);
    }
}
