package io.espalier.kit.sim;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.Tree;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.GroupMembers;
import io.espalier.core.fence.Outcome;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.kit.BadInputException;
import io.espalier.node.wire.FrameWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/** One fault-free fence of very many real machines, over {@link TimedLinks}. */
public final class LargeFence {
    private static final int MOST_NODES = 2_000_000;
    private static final int MOST_BYTES = 1 << 30;
    private static final long MOST_RELAYED_PAYLOADS = 20_000_000;

    /**
     * How the fence went.
     *
     * @param completed the nodes that got the whole result
     * @param hops the longest chain of messages
     * @param micros the virtual time from when all enter until the last has the result
     */
    public record Result(int completed, long messages, int hops, double micros) {}

    private record Packet(int to, Input.Receive input, long bytes, double arrival) {}

    private final List<TreeFence> nodes = new ArrayList<>();
    private final Queue<Packet> inFlight =
            new PriorityQueue<>((one, other) -> Double.compare(one.arrival(), other.arrival()));
    private final TimedLinks links;
    private final int entries;
    private final long entryBytes;

    /** By node, the longest chain of messages that has reached it. */
    private final int[] hops;

    private int completed;
    private long messages;
    private double lastCompletion;

    private LargeFence(int size, Payload payload, TimedLinks.Costs costs) {
        this.links = new TimedLinks(costs, size);
        this.entries = payload.size() == 0 ? 0 : size;
        this.entryBytes = entries == 0 ? 0 : (long) FrameWriter.ENTRY_HEAD_BYTES + payload.size();
        this.hops = new int[size];
    }

    public static Result run(Shape shape, int size, int bytes, TimedLinks.Costs costs) {
        if (size < 1 || size > MOST_NODES || bytes < 0 || (long) size * bytes > MOST_BYTES) {
            throw new BadInputException(
                    "a simulation has 1 to " + MOST_NODES + " nodes, with 0 to 1 GiB for all together");
        }
        Layout layout = new Layout(shape.tree(size), Release.TREE);
        if (bytes > 0 && totalDepth(layout.tree()) > MOST_RELAYED_PAYLOADS) {
            throw new BadInputException(
                    "this tree is too deep to simulate with payloads; use --bytes 0 or a wider shape");
        }
        GroupMembers everyone = GroupMembers.onePerNode(size);
        // The machines never read a payload, so one will do for all.
        Payload payload = Payload.wrap(new byte[bytes]);
        LargeFence fence = new LargeFence(size, payload, costs);
        for (int node = 0; node < size; node++) {
            fence.nodes.add(new TreeFence(node, layout, everyone, MOST_BYTES));
            fence.give(node, new FenceInput.Enter(node, payload), 0);
        }
        for (Packet packet = fence.inFlight.poll(); packet != null; packet = fence.inFlight.poll()) {
            fence.give(packet.to(), packet.input(), fence.links.receive(packet.to(), packet.bytes(), packet.arrival()));
        }
        int mostHops = Arrays.stream(fence.hops).max().orElse(0);
        return new Result(fence.completed, fence.messages, mostHops, fence.lastCompletion);
    }

    private static long totalDepth(Tree tree) {
        int[] depth = new int[tree.size()];
        long total = 0;
        for (int node = 1; node < depth.length; node++) {
            depth[node] = depth[tree.parent(node)] + 1;
            total += depth[node];
        }
        return total;
    }

    private void give(int node, Input input, double now) {
        for (Effect effect : nodes.get(node).react(input)) {
            if (effect instanceof Effect.Send send) {
                messages++;
                hops[send.to()] = Math.max(hops[send.to()], hops[node] + 1);
                long bytes = entryBytes * dataOf(send.message()).entries().size();
                Input.Receive receive = new Input.Receive(node, send.message());
                inFlight.add(new Packet(send.to(), receive, bytes, links.send(node, bytes)));
            } else if (effect instanceof FenceEffect.Tell tell
                    && tell.outcome() instanceof Outcome.Completed result
                    && result.data().entries().size() == entries) {
                completed++;
                lastCompletion = Math.max(lastCompletion, now);
            }
        }
    }

    /** The rest of a frame is small, and counts as overhead. */
    private static Data dataOf(Message message) {
        if (message instanceof FenceMessage.Contribution contribution) {
            return contribution.data();
        }
        return message instanceof FenceMessage.Decision decision ? decision.data() : Data.NONE;
    }
}
