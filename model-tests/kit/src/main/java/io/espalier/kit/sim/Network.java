package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.kit.sim.Action.Verb;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The messages in flight, oldest first, and the state of the links. A step names a message by kind, link and place. */
public final class Network {
    /**
     * One message, whose content only the nodes read.
     *
     * @param number is shared by its copies
     * @param label what a driven program calls it, which starts with the kind
     */
    public record Packet(
            long number,
            int from,
            int to,
            Object content,
            String kind,
            String label,
            int bytes,
            long sent,
            boolean isCopy) {
        Packet copy() {
            return new Packet(number, from, to, content, kind, label, bytes, sent, true);
        }

        boolean is(String otherKind, int otherFrom, int otherTo) {
            return from == otherFrom && to == otherTo && (kind.equals(otherKind) || otherKind.equals(Action.ANY));
        }
    }

    private final int nodes;

    // Both are by the link's index.
    private final BitSet cut = new BitSet();
    private final BitSet slow = new BitSet();

    /** Of the slow links. Few are, and asking the set first spares each delivery a boxed key. */
    private final Map<Integer, Long> latencies = new HashMap<>();

    private final List<Packet> inFlight = new ArrayList<>();

    /** The link of each message in flight. A search reads these, which lie together, and few of the messages. */
    private int[] links = new int[16];

    private Ranks side = Ranks.of();
    private long sent;
    private long bytes;

    Network(int nodes) {
        this.nodes = nodes;
    }

    private int link(int from, int to) {
        return from * nodes + to;
    }

    // Messages

    public Packet send(int from, int to, Object content, String kind, String label, int size, long now) {
        Packet packet = new Packet(++sent, from, to, content, kind, label, size, now, false);
        insert(inFlight.size(), packet);
        return packet;
    }

    public int size() {
        return inFlight.size();
    }

    public long bytes() {
        return bytes;
    }

    Packet get(int index) {
        return inFlight.get(index);
    }

    void insert(int index, Packet packet) {
        if (inFlight.size() == links.length) {
            links = Arrays.copyOf(links, 2 * links.length);
        }
        if (index < inFlight.size()) {
            System.arraycopy(links, index, links, index + 1, inFlight.size() - index);
        }
        links[index] = link(packet.from(), packet.to());
        inFlight.add(index, packet);
        bytes += packet.bytes();
    }

    Packet remove(int index) {
        Packet packet = inFlight.remove(index);
        System.arraycopy(links, index + 1, links, index, inFlight.size() - index);
        bytes -= packet.bytes();
        return packet;
    }

    /** Takes all such messages out, in their order, but for those before that index. */
    List<Packet> removeFrom(int start, Predicate<Packet> test) {
        List<Packet> taken = new ArrayList<>(inFlight.size() - start);
        int kept = start;
        for (int index = start; index < inFlight.size(); index++) {
            Packet packet = inFlight.get(index);
            if (test.test(packet)) {
                taken.add(packet);
                bytes -= packet.bytes();
            } else {
                links[kept] = links[index];
                inFlight.set(kept++, packet);
            }
        }
        inFlight.subList(kept, inFlight.size()).clear();
        return taken;
    }

    boolean carries(int from, int to) {
        return next(0, Action.ANY, from, to) >= 0;
    }

    /** Returns the index of the first such message from {@code start} on, or -1. */
    int next(int start, String kind, int from, int to) {
        int link = link(from, to);
        for (int index = start; index < inFlight.size(); index++) {
            if (links[index] == link && inFlight.get(index).is(kind, from, to)) {
                return index;
            }
        }
        return -1;
    }

    /** Returns the index of the message that the step names, or -1. */
    int find(Action action) {
        int from = action.at(0);
        int to = action.at(1);
        int index = next(0, action.kind(), from, to);
        for (int ahead = action.at(2); ahead > 0 && index >= 0; ahead--) {
            index = next(index + 1, action.kind(), from, to);
        }
        return index;
    }

    /** The reverse of {@link #find}. A driven program's kinds need not be words of a schedule. */
    Action name(Verb verb, int index) {
        Packet packet = inFlight.get(index);
        String kind = Script.KINDS.contains(packet.kind()) ? packet.kind() : Action.ANY;
        return new Action(verb, kind, List.of(packet.from(), packet.to(), ahead(index, kind)));
    }

    /** Returns how many older messages of this kind are on the same link. */
    int ahead(int index, String kind) {
        Packet packet = inFlight.get(index);
        int ahead = 0;
        for (int older = 0; older < index; older++) {
            if (links[older] == links[index] && inFlight.get(older).is(kind, packet.from(), packet.to())) {
                ahead++;
            }
        }
        return ahead;
    }

    // Links

    /** Returns whether some link loses or delays messages. */
    public boolean isImpaired() {
        return !side.isEmpty() || !cut.isEmpty() || !latencies.isEmpty();
    }

    public boolean isCut(int from, int to) {
        return isAcrossPartition(from, to) || cut.get(link(from, to));
    }

    boolean isAcrossPartition(int one, int other) {
        return side.contains(one) != side.contains(other);
    }

    /** Gives both ends of each link that is cut by itself, and not only by a partition. */
    void forEachCut(BiConsumer<Integer, Integer> action) {
        cut.stream().forEach(link -> action.accept(link / nodes, link % nodes));
    }

    /** Returns when the link lets the message arrive. */
    long due(Packet packet) {
        if (latencies.isEmpty()) {
            return packet.sent();
        }
        int link = link(packet.from(), packet.to());
        long latency = slow.get(link) ? latencies.getOrDefault(link, 0L) : 0;
        return latency == VirtualClock.NEVER ? latency : packet.sent() + latency;
    }

    /** Replaces any earlier partition. */
    void partition(Ranks nodes) {
        side = nodes;
    }

    void cut(int from, int to) {
        cut.set(link(from, to));
    }

    /** It applies to the messages in flight too. {@link VirtualClock#NEVER} holds them back. */
    void setLatency(int from, int to, long millis) {
        slow.set(link(from, to), millis != 0);
        if (millis == 0) {
            latencies.remove(link(from, to));
        } else {
            latencies.put(link(from, to), millis);
        }
    }

    void heal() {
        side = Ranks.of();
        cut.clear();
        slow.clear();
        latencies.clear();
    }
}
