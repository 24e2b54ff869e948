package io.espalier.kit.driver;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.kit.check.Violation;
import io.espalier.kit.history.Operation;
import io.espalier.kit.sim.Caller;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Simulator;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Holds an abort's blame against what the driver knows, as long as the network has been sound.
 *
 * <p>The driver does not see when a program decides. It is between the round's first cause and its first abort. So the
 * innocent are fixed at the one, the absent at the other, and a member that enters in between may be blamed or not.
 */
final class BlameChecker {
    /** These are causes of aborts, and leave the messages alone. */
    private static final Set<Fault> SOUND = EnumSet.of(Fault.TIMEOUT, Fault.CANCEL, Fault.CRASH, Fault.SUSPECT);

    private static final class Round {
        final Caller.Group group;
        Ranks entered = Ranks.of();

        /** Those that came from a completed round. Others may be ahead of their peers, who need not listen yet. */
        Ranks inStep = Ranks.of();

        /** Those of them whose messages have all had the chance to arrive. */
        Ranks heard = Ranks.of();

        Ranks cancelled = Ranks.of();
        Ranks completed = Ranks.of();
        Optional<Ranks> punctual = Optional.empty();
        Optional<Ranks> innocent = Optional.empty();
        Optional<Ranks> absent = Optional.empty();

        Round(Caller.Group group) {
            this.group = group;
        }
    }

    private final Simulator simulator;
    private final Tree tree;
    private final Map<List<Long>, Round> rounds = new HashMap<>();
    private final List<Round> unheard = new ArrayList<>();

    /** By group, the members that were the first to be declared lost, and at once. */
    private final Map<Long, Ranks> firstLost = new HashMap<>();

    private Ranks declared = Ranks.of();

    BlameChecker(Simulator simulator) {
        this.simulator = simulator;
        this.tree = simulator.topology.setup().layout().tree();
    }

    private Round round(Caller caller, long number) {
        return rounds.computeIfAbsent(List.of(caller.group.id(), number), unused -> new Round(caller.group));
    }

    private static Ranks with(Ranks nodes, Caller caller) {
        return nodes.union(Ranks.of(caller.node));
    }

    /** Must not be called between the deliveries of one batch, whose messages have all left the network. */
    void noteIfQuiet() {
        if (simulator.network.size() == 0) {
            unheard.forEach(round -> round.heard = round.inStep);
            unheard.clear();
        }
    }

    void entered(Caller caller) {
        noteIfQuiet();
        Round round = round(caller, caller.round());
        round.entered = with(round.entered, caller);
        if (caller.round() == 1 || round(caller, caller.round() - 1).completed.contains(caller.node)) {
            round.inStep = with(round.inStep, caller);
            unheard.add(round);
        }
        if (caller.group.hasMemberOn(declared)) {
            fixInnocent(round);
        }
    }

    void completed(Caller caller) {
        Round round = round(caller, caller.round());
        round.completed = with(round.completed, caller);
    }

    void gaveUp(Caller caller, boolean cancels) {
        noteIfQuiet();
        Round round = round(caller, caller.round());
        fixInnocent(round);
        if (cancels) {
            round.cancelled = with(round.cancelled, caller);
        } else if (round.punctual.isEmpty()) {
            round.punctual = Optional.of(round.entered);
        }
    }

    /** {@code nodes} has all that have been declared lost so far. */
    void declared(Ranks nodes, List<Caller.Group> groups) {
        declared = nodes;
        for (Caller.Group group : groups) {
            if (group.hasMemberOn(nodes)) {
                firstLost.putIfAbsent(group.id(), group.nodes().filter(node -> nodes.contains(node)));
            }
        }
        for (Round round : rounds.values()) {
            if (round.group.hasMemberOn(nodes)) {
                fixInnocent(round);
            }
        }
    }

    private static void fixInnocent(Round round) {
        round.innocent = Optional.of(round.innocent.orElse(round.heard));
    }

    /** {@code failed} has the nodes that have crashed or been declared lost. */
    void aborted(Caller caller, Operation.Aborted abort, Ranks failed) {
        Round round = round(caller, caller.round());
        boolean isFirst = round.absent.isEmpty();
        round.absent = Optional.of(round.absent.orElse(caller.group.nodes().minus(round.entered)));
        // A loss that some have yet to hear of makes their peers seem silent at a deadline.
        boolean isSound = SOUND.containsAll(simulator.struck) && (round.punctual.isEmpty() || declared.isEmpty());
        Ranks blamed = abort.blamed().orElse(Ranks.of());
        // An abort that has forgotten its cause blames nobody, and the spec says when it may.
        boolean mayHaveForgotten =
                abort.cause().map(cause -> cause.equals("missed")).orElse(!isFirst);
        if (!isSound || abort.blamed().isEmpty() || (blamed.isEmpty() && mayHaveForgotten)) {
            return;
        }
        Ranks innocent = innocent(round).minus(failed).minus(round.cancelled);
        Ranks wronged = blamed.filter(node -> innocent.contains(node));
        Ranks guilty = guilty(round, failed);
        String what = "node " + caller.node + " " + abort.phrase() + ", but ";
        if (!wronged.isEmpty()) {
            Ranks suspects = Ranks.range(0, tree.size()).minus(innocent);
            throw new Violation("Blame", what + wronged + " held nothing up. Allowed there: blame for " + suspects);
        } else if (!guilty.minus(blamed).isEmpty()) {
            String why = round.punctual.isPresent() ? " had not entered" : " was lost too";
            throw new Violation(
                    "Blame", what + guilty.minus(blamed) + why + ". Allowed there: blame for all of " + guilty);
        }
    }

    private Ranks innocent(Round round) {
        Ranks relays = Ranks.range(0, tree.size()).minus(round.group.nodes());
        boolean onlyTimeouts = Set.of(Fault.TIMEOUT).containsAll(simulator.struck);
        return relays.union((onlyTimeouts ? round.punctual : round.innocent).orElse(Ranks.of()));
    }

    /** With a cancel, or causes of two kinds, the first that a program hears of is enough to abort. */
    private Ranks guilty(Round round, Ranks failed) {
        if (!round.cancelled.isEmpty()) {
            return Ranks.of();
        }
        Ranks guilty = round.punctual.isPresent()
                ? round.absent.orElse(Ranks.of())
                : firstLost.getOrDefault(round.group.id(), Ranks.of());
        return guilty.filter(node -> !isBelow(node, failed));
    }

    /** Nobody can ask a node behind a failed relay, so the guarantee leaves it unheard. */
    private boolean isBelow(int node, Ranks relays) {
        for (int above = node; above != ROOT; ) {
            above = tree.parent(above);
            if (relays.contains(above)) {
                return true;
            }
        }
        return false;
    }
}
