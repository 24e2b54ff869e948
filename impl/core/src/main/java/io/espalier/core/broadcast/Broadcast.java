package io.espalier.core.broadcast;

import io.espalier.core.Ranks;
import io.espalier.core.broadcast.BroadcastMessage.Ack;
import io.espalier.core.broadcast.BroadcastMessage.Cast;
import io.espalier.core.broadcast.BroadcastMessage.Query;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Broadcasts at one node. Each method is the operator of the same name in the spec's {@code BroadcastNode}. */
public final class Broadcast extends Machine {
    /** The input by which the root accepts an entry. */
    @StoredName("publish")
    public record Publish(Entry entry) implements Input {}

    /** The input by which the root changes to direct mode, for good. */
    @StoredName("hurry")
    public record UseDirect() implements Input {}

    /** The input in place of a query, while the next entry waits here for room. It asks for no repeat. */
    @StoredName("stall")
    public record Stall(int from) implements Input {}

    /** The effect by which an entry arrives. */
    @StoredName("deliver")
    public record Deliver(long number, Entry entry) implements Effect {}

    /** The effect by which the root learns that every survivor has an entry. */
    @StoredName("settle")
    public record Settle(long number, Entry entry) implements Effect {}

    private static final class Follower {
        long acked;
        long sent;

        Follower(long number) {
            this.acked = number;
            this.sent = number;
        }
    }

    private final transient Layout layout;
    private final transient int window;
    private final transient int windowBytes;

    /** For each entry of the log, the bytes of all that this node had accepted before it. */
    private final transient Map<Long, Long> bytesBefore = new HashMap<>();

    private transient long bytesAccepted;
    private transient long repeats;

    private final int self;
    private final Map<Long, Entry> log = new TreeMap<>();
    private final Map<Integer, Follower> followers = new TreeMap<>();
    private Ranks lost = Ranks.of();
    private int size;
    private boolean direct;
    private boolean ended;
    private long delivered;
    private long settled;

    /** How many followers hold {@link #settled} back. While any do, an acknowledgement need not look at the others. */
    private transient int holding;

    /** At most {@code window} entries await one follower's acknowledgement, and no more go while they hold {@code windowBytes}. */
    public Broadcast(int self, int founders, Layout layout, boolean direct, int window, int windowBytes) {
        this.self = self;
        this.size = founders;
        this.layout = layout;
        this.direct = direct;
        this.window = window;
        this.windowBytes = windowBytes;
        for (int node : following(self, founders, direct, layout, lost)) {
            followers.put(node, new Follower(0));
        }
    }

    /** Begins a new term, in which every node has the entries up to that one. It comes before any input. */
    public void startAfter(long number) {
        delivered = number;
        settled = number;
        followers.replaceAll((node, unused) -> new Follower(number));
    }

    /** Returns the last entry that has reached all that this node speaks for. */
    public long settled() {
        return settled;
    }

    /** Returns the number of the last entry that this node has delivered. */
    public long delivered() {
        return delivered;
    }

    /** Returns how many entries this node has found to be missing at a follower, and so sends again. */
    public long repeats() {
        return repeats;
    }

    /** Returns the followers that have not acknowledged all that this node has. */
    public Ranks behind() {
        return Ranks.of(followers.entrySet().stream()
                .filter(follower -> follower.getValue().acked < delivered)
                .mapToInt(follower -> follower.getKey()));
    }

    @Override
    protected void handle(Input input) {
        if (ended) {
            return;
        }
        if (input instanceof Input.Receive receive && receive.message() instanceof Ack ack) {
            onAck(receive.from(), ack);
            return;
        } else if (input instanceof Input.Receive receive && receive.message() instanceof BroadcastMessage message) {
            onReceive(receive.from(), message);
        } else if (input instanceof Publish publish) {
            accept(delivered + 1, publish.entry());
        } else if (input instanceof Stall stall) {
            send(direct ? layout.root() : stall.from(), new Ack(settled, delivered, 0));
        } else if (input instanceof UseDirect) {
            goDirect();
        } else if (input instanceof Input.Tick) {
            followers.forEach(this::query);
        } else if (input instanceof Input.Adopt adopt) {
            lost = adopt.lost();
            regroup();
        } else if (input instanceof Input.End) {
            ended = true;
        } else {
            throw foreign(input);
        }
        pump();
        settle();
    }

    // An entry counts from any ancestor, because the sender may know of a loss that this node has yet to hear of.
    private void onReceive(int from, BroadcastMessage message) {
        if (!layout.isBelow(self, from)) {
            emit(new Effect.Refuse(from));
        } else if (message instanceof Cast cast) {
            if (cast.direct()) {
                goDirect();
            }
            onCast(cast);
        } else if (message instanceof Query query) {
            if (query.direct()) {
                goDirect();
            }
            // In direct mode a node no longer speaks for its subtree, and only the root knows that.
            send(direct ? layout.root() : from, new Ack(settled, delivered, query.number()));
        }
    }

    private void onCast(Cast cast) {
        if (self < size) {
            if (cast.number() == delivered + 1) {
                accept(cast.number(), cast.entry());
            }
        } else if (cast.entry().joins().contains(self)) {
            settled = cast.number() - 1;
            accept(cast.number(), cast.entry());
        }
    }

    private void accept(long number, Entry entry) {
        delivered = number;
        log.put(number, entry);
        bytesBefore.put(number, bytesAccepted);
        bytesAccepted += entry.parcel().data().size();
        if (!entry.joins().isEmpty()) {
            size = entry.joins().iterator().nextInt() + entry.joins().size();
            regroup();
        }
        emit(new Deliver(number, entry));
    }

    private void onAck(int from, Ack ack) {
        Follower follower = followers.get(from);
        if (follower != null) {
            holding -= follower.acked <= settled && ack.number() > settled ? 1 : 0;
            follower.acked = Math.max(follower.acked, ack.number());
            long has = Math.max(follower.acked, ack.delivered());
            repeats += ack.queried() > has ? Math.max(0, follower.sent - has) : 0;
            // The query came after entries that did not arrive.
            follower.sent = ack.queried() > has ? has : Math.max(follower.sent, has);
            pump(from, follower, null);
            if (holding == 0) {
                settle();
            }
        }
    }

    private void query(int node, Follower follower) {
        if (follower.acked < delivered) {
            send(node, new Query(follower.sent, direct));
        }
    }

    private void goDirect() {
        if (!direct) {
            direct = true;
            regroup();
        }
    }

    /** The spec does this after every input. It changes something only after those that call it here. */
    private void regroup() {
        Ranks following = following(self, size, direct, layout, lost);
        followers.keySet().removeIf(node -> !following.contains(node));
        for (int node : following) {
            followers.computeIfAbsent(node, unused -> new Follower(firstDue(node) - 1));
        }
    }

    private static Ranks following(int self, int size, boolean direct, Layout layout, Ranks lost) {
        if (self >= size || (direct && self != layout.root())) {
            return Ranks.of();
        }
        return direct
                ? layout.nodes()
                        .minus(Ranks.range(size, Integer.MAX_VALUE))
                        .minus(Ranks.of(self))
                        .minus(lost)
                : layout.children(self, lost).filter(node -> node < size);
    }

    /** A newcomer is due nothing before its launch broadcast. */
    private long firstDue(int node) {
        for (Map.Entry<Long, Entry> kept : log.entrySet()) {
            if (kept.getValue().joins().contains(node)) {
                return kept.getKey();
            }
        }
        return settled + 1;
    }

    private void pump() {
        Cast last = null;
        for (Map.Entry<Integer, Follower> each : followers.entrySet()) {
            last = pump(each.getKey(), each.getValue(), last);
        }
    }

    /** Returns the last cast. Followers that are due the same one share it, so that it is one output. */
    private @Nullable Cast pump(int node, Follower follower, @Nullable Cast last) {
        Cast cast = last;
        while (follower.sent < Math.min(delivered, follower.acked + window) && bytesInFlight(follower) < windowBytes) {
            long number = ++follower.sent;
            if (cast == null || cast.number() != number) {
                cast = new Cast(number, direct, kept(number));
            }
            send(node, cast);
        }
        return cast;
    }

    private long bytesInFlight(Follower follower) {
        return bytesBefore.getOrDefault(follower.sent + 1, bytesAccepted)
                - bytesBefore.getOrDefault(follower.acked + 1, bytesAccepted);
    }

    private Entry kept(long number) {
        Entry entry = log.get(number);
        if (entry == null) {
            throw new IllegalStateException("entry " + number + " was dropped before a follower had it");
        }
        return entry;
    }

    private void settle() {
        long mark = delivered;
        for (Follower follower : followers.values()) {
            mark = Math.min(mark, follower.acked);
        }
        holding = 0;
        for (Follower follower : followers.values()) {
            holding += follower.acked <= Math.max(mark, settled) ? 1 : 0;
        }
        if (mark > settled) {
            while (settled < mark) {
                if (self == layout.root()) {
                    emit(new Settle(settled + 1, kept(settled + 1)));
                }
                log.remove(++settled);
                bytesBefore.remove(settled);
            }
            if (self != layout.root()) {
                send(direct ? layout.root() : layout.parent(self, lost), new Ack(settled, delivered, 0));
            }
        }
    }
}
