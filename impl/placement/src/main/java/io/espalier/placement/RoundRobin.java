package io.espalier.placement;

import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** One run of Open MPI's mappers: the slots decide each host's share, and a {@link Sweep} the bindings within it. */
final class RoundRobin {
    /** Up to this many ranks, Open MPI binds to cores unless told otherwise. */
    private static final int FEW_RANKS = 2;

    /** The bindings of a host's ranks in order, and how many of them can be had without sharing a CPU. */
    private record Order(List<Ranks> bindings, int fitting) {}

    private final MapBy rules;
    private final Cluster cluster;
    private final boolean oversubscribe;
    private final int[] slots;

    RoundRobin(MapBy rules, Cluster cluster, boolean oversubscribe) {
        this.rules = rules;
        this.cluster = cluster;
        this.oversubscribe = oversubscribe;
        this.slots = cluster.slots(Level.CORE);
    }

    Placement place(int asked) {
        int[] hostOf = rules.perItem() > 0 ? byPattern(asked) : bySlots(asked);
        int[] shares = new int[cluster.size()];
        for (int host : hostOf) {
            shares[host]++;
        }
        Optional<Level> bound = binding(shares, hostOf.length);
        Map<Topology, Order> orders = new HashMap<>();
        List<Level> levels = levels(bound.orElse(Level.NODE));
        BitSet overloaded = new BitSet();
        for (int host = 0; host < shares.length && bound.isPresent(); host++) {
            if (shares[host] > 0) {
                Order order = orders.computeIfAbsent(
                        cluster.topology(host), topology -> order(topology, levels, bound.orElseThrow()));
                overloaded.set(host, shares[host] > order.fitting());
            }
        }
        if (!overloaded.isEmpty() && rules.binding().isPresent() && !oversubscribe) {
            throw new PlacementException(
                    PlacementException.OVERLOAD,
                    "overload: binding to " + bound.orElseThrow() + " would put more ranks than CPUs on "
                            + cluster.names(host -> overloaded.get(host)) + "; bind to none, or oversubscribe");
        }
        Placement.Draft draft = new Placement.Draft();
        int[] placed = new int[cluster.size()];
        for (int host : hostOf) {
            // A binding that nobody asked for is not worth sharing a CPU.
            boolean binds = bound.isPresent() && (rules.binding().isPresent() || !overloaded.get(host));
            Order order = binds ? orders.get(cluster.topology(host)) : null;
            draft.add(
                    host,
                    order == null
                            ? null
                            : order.bindings()
                                    .get(placed[host]++ % order.bindings().size()));
        }
        return draft.finish(cluster, false, () -> new MaxTree(cluster, levels));
    }

    // Which host

    private int[] bySlots(int asked) {
        long free = Cluster.sum(slots);
        int ranks = asked == Cluster.ALL_THAT_FIT ? cluster.ranks(free) : asked;
        int[] shares = new int[cluster.size()];
        int left = ranks;
        if (rules.dealsHosts()) {
            left = deal(left, shares, slots);
        }
        for (int host = 0; host < shares.length; host++) {
            int more = Math.min(left, slots[host] - shares[host]);
            shares[host] += more;
            left -= more;
        }
        if (oversubscribe) {
            int[] ceilings = IntStream.range(0, shares.length)
                    .map(host -> cluster.isOpen(host) ? cluster.maxSlots(host) : 0)
                    .toArray();
            left = deal(left, shares, ceilings);
        }
        if (left > 0) {
            throw cluster.notEnoughSlots(ranks, ranks - left, oversubscribe);
        }
        return rules.dealsHosts() ? inTurns(ranks, new int[shares.length], shares) : inBlocks(shares);
    }

    /** Adds to the shares, one to each host in turn, and returns how many ranks found no room. */
    private static int deal(int ranks, int[] shares, int[] ceilings) {
        return ranks - inTurns(ranks, shares, ceilings).length;
    }

    private static int[] inTurns(int ranks, int[] shares, int[] ceilings) {
        IntStream.Builder hosts = IntStream.builder();
        int[] open = IntStream.range(0, shares.length).toArray();
        int left = ranks;
        for (int count = open.length; count > 0 && left > 0; ) {
            int kept = 0;
            for (int index = 0; index < count && left > 0; index++) {
                int host = open[index];
                if (shares[host] < ceilings[host]) {
                    shares[host]++;
                    left--;
                    hosts.add(host);
                    open[kept++] = host;
                }
            }
            count = kept;
        }
        return hosts.build().toArray();
    }

    private static int[] inBlocks(int[] shares) {
        return IntStream.range(0, shares.length)
                .flatMap(host -> IntStream.range(0, shares[host]).map(unused -> host))
                .toArray();
    }

    private int[] byPattern(int asked) {
        boolean perHost = rules.mapped().isWholeHost();
        cluster.requireTopology(host -> cluster.isOpen(host) && !perHost, "map by");
        int[] shares = new int[cluster.size()];
        long total = 0;
        for (int host = 0; host < shares.length; host++) {
            long items = !cluster.isOpen(host)
                    ? 0
                    : perHost ? 1 : cluster.topology(host).layer(rules.mapped()).size();
            long pattern = items * rules.perItem();
            shares[host] = (int) Math.min(pattern, asked == Cluster.ALL_THAT_FIT ? Integer.MAX_VALUE : asked - total);
            total += shares[host];
        }
        String pattern = "ppr:" + rules.perItem() + ":" + rules.mapped();
        if (cluster.ranks(total) < asked) {
            throw new PlacementException(
                    PlacementException.PPR_TOO_LARGE,
                    pattern + " has room for only " + total + " of " + asked + " ranks on " + cluster.names());
        }
        String full = cluster.names(host -> shares[host] > (oversubscribe ? cluster.maxSlots(host) : slots[host]));
        if (!full.isEmpty()) {
            throw new PlacementException(
                    PlacementException.NOT_ENOUGH_SLOTS, "not enough slots for " + pattern + " on " + full);
        }
        return inBlocks(shares);
    }

    // Where on it

    /** Left to itself it binds to what it maps by, unless a host is oversubscribed or unknown. */
    private Optional<Level> binding(int[] shares, int ranks) {
        if (rules.binding().isPresent()) {
            Optional<String> word = rules.binding().filter(said -> !said.equals(MapBy.UNBOUND));
            cluster.requireTopology(host -> word.isPresent() && shares[host] > 0, "bind to");
            Optional<Level> level = word.map(said -> Level.named(said, ""));
            level.filter(Level::isCache).ifPresent(cache -> requireReal(cache, shares));
            return level;
        } else if (IntStream.range(0, shares.length)
                .anyMatch(host -> shares[host] > slots[host] || (shares[host] > 0 && !cluster.hasTopology(host)))) {
            return Optional.empty();
        }
        return Optional.of(
                !rules.mapped().isWholeHost() ? rules.mapped() : ranks <= FEW_RANKS ? Level.CORE : Level.NUMA);
    }

    /** A whole host may pass for its one socket or NUMA node, but not for a cache. */
    private void requireReal(Level cache, int[] shares) {
        String lacking = cluster.names(
                host -> shares[host] > 0 && !cluster.topology(host).layer(cache).hasRealItem());
        if (!lacking.isEmpty()) {
            throw new PlacementException(
                    PlacementException.FAILED_TO_MAP, "there is no " + cache + " to bind to on " + lacking);
        }
    }

    /** Returns the levels that take turns, the outermost first. The last is what counts as one CPU. */
    private List<Level> levels(Level bound) {
        Level cpu = rules.mapped().is(Level.THREAD) || bound.is(Level.THREAD) ? Level.THREAD : Level.CORE;
        return List.of(rules.mapped(), bound, cpu);
    }

    private Order order(Topology topology, List<Level> levels, Level bound) {
        List<Level> distinct = levels.stream().distinct().toList();
        Sweep sweep = new Sweep(topology, distinct);
        List<Sweep.Leaf> leaves = sweep.inOrder(distinct);
        Layer layer = topology.layer(bound);
        Layer cpus = topology.layer(levels.get(levels.size() - 1));
        int[] room = IntStream.range(0, layer.size())
                .map(item -> cpus.itemOf(layer.span(item).end() - 1)
                        - cpus.itemOf(layer.span(item).start())
                        + 1)
                .toArray();
        List<Ranks> bindings = new ArrayList<>();
        int fitting = 0;
        for (Sweep.Leaf leaf : rules.perItem() > 0 ? perItem(sweep, leaves) : leaves) {
            int item = layer.itemOf(leaf.thread());
            fitting += room[item]-- > 0 && fitting == bindings.size() ? 1 : 0;
            bindings.add(layer.cpus(item, 1));
        }
        return new Order(bindings, fitting);
    }

    /** Gives each mapped item its ranks in a row, starting over on its CPUs if they run out. */
    private List<Sweep.Leaf> perItem(Sweep sweep, List<Sweep.Leaf> leaves) {
        List<List<Sweep.Leaf>> byItem = new ArrayList<>();
        for (Sweep.Leaf leaf : leaves) {
            int item = sweep.coordinate(leaf, rules.mapped());
            if (item == byItem.size()) {
                byItem.add(new ArrayList<>());
            }
            byItem.get(item).add(leaf);
        }
        return byItem.stream()
                .<Sweep.Leaf>flatMap(own ->
                        IntStream.range(0, rules.perItem()).<Sweep.Leaf>mapToObj(rank -> own.get(rank % own.size())))
                .limit(Host.MOST_SLOTS)
                .toList();
    }
}
