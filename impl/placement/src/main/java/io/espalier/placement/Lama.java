package io.espalier.placement;

import io.espalier.core.ProcessMap;
import io.espalier.placement.Seating.Seat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;

/** One run of LAMA's mapping loop. */
final class Lama {
    /** One host, and how much of it is taken. */
    private static final class Site {
        final int host;
        final Seating seating;
        final int[] counters;
        final BitSet taken = new BitSet();
        int ranks;

        Site(int host, Seating seating) {
            this.host = host;
            this.seating = seating;
            this.counters = new int[seating.counters];
        }

        boolean tryTake(Seat seat) {
            boolean isFree = !taken.get(seat.thread()) && seat.tryTake(counters);
            if (isFree) {
                taken.set(seat.thread());
            }
            return isFree;
        }
    }

    private final LamaRules rules;
    private final Cluster cluster;
    private final MaxTree maxTree;
    private final int[] slots;
    private final List<Site> sites = new ArrayList<>();
    private final Set<int[]> passes = new TreeSet<>(Arrays::compare);
    private final Placement.Draft draft = new Placement.Draft();

    Lama(LamaRules rules, Cluster cluster) {
        this.rules = rules;
        this.cluster = cluster;
        this.maxTree = new MaxTree(cluster, rules.layout());
        this.slots = cluster.slots(rules.bound().is(Level.THREAD) ? Level.THREAD : Level.CORE);
        Map<Topology, Seating> seatings = new HashMap<>();
        for (Map.Entry<Topology, Sweep> kind : maxTree.sweeps().entrySet()) {
            Seating seating = new Seating(rules, kind.getKey(), kind.getValue());
            seatings.put(kind.getKey(), seating);
            passes.addAll(seating.passes.keySet());
        }
        for (int host = 0; host < cluster.size(); host++) {
            Seating seating = cluster.isOpen(host) ? seatings.get(cluster.topology(host)) : null;
            if (seating != null) {
                sites.add(new Site(host, seating));
            }
        }
    }

    Placement place(int asked, boolean oversubscribe) {
        boolean fill = asked == Cluster.ALL_THAT_FIT;
        long free = Cluster.sum(slots);
        if (free == 0 || (asked > free && !oversubscribe)) {
            throw Cluster.notEnoughSlots(Math.max(asked, 1), free, cluster.names(), oversubscribe);
        }
        sweep(fill ? ProcessMap.MOST_RANKS + 1 : asked, host -> slots[host], true);
        int wanted = fill ? Cluster.requireFewEnough(Math.max(1, draft.size())) : asked;
        if (oversubscribe) {
            // Slots give way first, so that no limit is passed while there is room within it.
            sweep(wanted, host -> cluster.maxSlots(host), true);
        }
        for (int before = -1; oversubscribe && draft.size() < wanted && draft.size() > before; ) {
            before = draft.size();
            sites.removeIf(site -> site.seating.passes.isEmpty() || site.ranks >= cluster.maxSlots(site.host));
            sweep(wanted, host -> cluster.maxSlots(host), false);
        }
        if (draft.size() < wanted) {
            throw refusal(wanted, oversubscribe);
        }
        draft.endProgram();
        int[] ranksOn = draft.ranksOnEach(cluster);
        return draft.finish(cluster, rules.sequential(), host -> ranksOn[host] > slots[host], () -> maxTree);
    }

    /** If {@code limited}, the limits hold and no seat is taken twice. */
    private void sweep(int wanted, IntUnaryOperator roomOnHost, boolean limited) {
        for (int[] pass : passes) {
            for (Site site : sites) {
                int room = roomOnHost.applyAsInt(site.host);
                for (Seat seat :
                        site.ranks < room ? site.seating.passes.getOrDefault(pass, List.of()) : List.<Seat>of()) {
                    if (draft.size() == wanted) {
                        return;
                    } else if (site.ranks < room && (!limited || site.tryTake(seat))) {
                        site.ranks++;
                        draft.add(site.host, seat.cpus());
                    }
                }
            }
        }
    }

    private PlacementException refusal(int wanted, boolean oversubscribe) {
        String binding = rules.width() + rules.bound().letter;
        if (draft.size() == 0) {
            String why = passes.isEmpty()
                    ? "is wider than any of " + cluster.names()
                    : "passes a limit by itself, since a rank counts once for each " + rules.bound() + " that it takes";
            return new PlacementException(PlacementException.FAILED_TO_MAP, "the binding " + binding + " " + why);
        } else if (oversubscribe) {
            return Cluster.notEnoughSlots(wanted, draft.size(), cluster.names(), true);
        }
        return new PlacementException(
                PlacementException.OVERLOAD,
                "only " + draft.size() + " of " + wanted + " ranks fit on " + cluster.names() + " with the binding "
                        + binding + (rules.limits().isEmpty() ? "" : ", these limits") + " and no oversubscription");
    }
}
