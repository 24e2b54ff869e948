package io.espalier.kit.sim;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.node.CallId;
import io.espalier.core.node.Output;
import io.espalier.core.node.Step;
import io.espalier.kit.check.CloseChecker;
import io.espalier.kit.check.LossChecker;
import io.espalier.kit.check.TrafficChecker;
import io.espalier.kit.check.Violation;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Feeds the checks of the guarantees that hold only under some faults, with what only the simulator knows. */
final class Promises {
    /** Under these a healthy node may not answer within the loss timeout. */
    private static final Set<Fault> MAY_SILENCE_HEALTHY =
            EnumSet.of(Fault.DROP, Fault.DELAY, Fault.FREEZE, Fault.SUSPECT, Fault.SLOW_LINK);

    private static final Set<Fault> MAY_NEED_REPEATS =
            EnumSet.of(Fault.DROP, Fault.DUPLICATE, Fault.REORDER, Fault.PARTITION, Fault.ONE_WAY);

    private final Simulator simulator;
    private final List<SimulatedNode> nodes;
    private final LossChecker losses;
    private final TrafficChecker traffic;
    private Ranks closed = Ranks.of();

    /** Is there from the call that closes the first root. */
    private @Nullable CloseChecker closing;

    /** {@code nodes} has the current process at each index. */
    Promises(Simulator simulator, List<SimulatedNode> nodes) {
        this.simulator = simulator;
        this.nodes = nodes;
        this.losses = new LossChecker(simulator.topology.setup().maxSize());
        this.traffic = new TrafficChecker(() -> !Collections.disjoint(simulator.struck, MAY_NEED_REPEATS)
                || nodes.stream().anyMatch(node -> mayHaveLostMessages(node)));
    }

    private static boolean mayHaveLostMessages(SimulatedNode node) {
        return node.checker == null
                || node.transport.isClosed()
                || !node.membership().lost().isEmpty()
                || node.protocols().fences().hasPassedHoldLimit();
    }

    /** Returns the nodes on which {@code close} has been called. */
    Ranks closed() {
        return closed;
    }

    // Faults

    void crashed(int node) {
        losses.excuse(node);
    }

    void tickedEarly(int node) {
        losses.tickedEarly(node);
    }

    /** Comes before the call. */
    void closing(SimulatedNode node, List<Caller> waiting) {
        closed = closed.union(Ranks.of(node.index));
        losses.excuse(node.index);
        if (node.index == ROOT && node.checker != null) {
            Set<CallId> decided = new HashSet<>();
            for (Caller caller : waiting) {
                node.protocols()
                        .fences()
                        .of(caller.group.id())
                        .filter(fence -> caller.round <= fence.decided())
                        .ifPresent(fence -> decided.add(new CallId(caller.group.id(), caller.member, caller.round)));
            }
            closing = new CloseChecker(decided);
        }
    }

    /** Comes before the timers of a later time fire. */
    void timePasses() {
        Network network = simulator.network;
        if (network.isImpaired()) {
            network.forEachCut((from, to) -> losses.staysCut(from, to, (a, b) -> network.isCut(a, b)));
            for (int node = 0; node < nodes.size(); node++) {
                if (network.isAcrossPartition(ROOT, node)) {
                    losses.excuse(node);
                }
            }
        }
    }

    // Outputs

    void sent(SimulatedNode node, Output.Send send) {
        traffic.sent(node.transport.self, send);
    }

    /** The first root has declared these lost so far. */
    void declared(Ranks lost) {
        if (Collections.disjoint(simulator.struck, MAY_SILENCE_HEALTHY)) {
            losses.declared(lost);
        }
    }

    /** Takes a step of a fence of the first tree. {@code lost} is the root's word. */
    void fenceStepped(SimulatedNode node, Step step, Ranks lost) {
        CloseChecker checker = closing;
        if (checker != null
                && lost.contains(ROOT)
                && !lost.contains(node.index)
                && !closed.contains(node.index)
                && node.protocols().fences().of(step.group()).isPresent()) {
            checker.check(step);
        }
    }

    /** Returns the end that a closing root still owes. */
    Optional<Violation> owed() {
        if (closing == null
                || nodes.get(ROOT).checker == null
                || nodes.get(ROOT).transport.isClosed()) {
            return Optional.empty();
        }
        return Optional.of(Violation.stuck("CloseKeepsResults", "the root was closed, and never ends"));
    }
}
