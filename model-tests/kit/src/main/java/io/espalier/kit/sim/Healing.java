package io.espalier.kit.sim;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.fence.FenceInput;
import io.espalier.kit.sim.Network.Packet;
import java.util.List;
import java.util.Optional;

/**
 * The end of every run. The faults stop, the dead are suspected, and late members catch up. No further deadline passes,
 * so whatever is owed must come by retransmission. Then each group runs a fresh round, with no timer at all.
 */
final class Healing {
    /** A message leads to others for only so long, though a long run may need any number. */
    private static final int MOST_GENERATIONS = 1_000_000;

    private final World world;

    Healing(World world) {
        this.world = world;
    }

    void run() {
        world.observer.healing();
        world.network.side = Ranks.of();
        world.frozen.clear();
        deliverAll();
        catchUp();
        // Word of a loss may need a heartbeat for each level, up and down. A lost round may need a few more.
        int patience = 4 * world.setup.maxSize() + 2 * lastRound() + 16;
        for (Optional<Violation> owed = owed(); owed.isPresent(); owed = owed()) {
            if (patience-- == 0) {
                throw owed.get();
            }
            beat();
            catchUp();
            world.observer.heartbeat();
        }
        world.fences.values().forEach(this::runFreshRound);
    }

    private int lastRound() {
        return world.fences.values().stream()
                .mapToInt(FenceLog::lastRound)
                .max()
                .orElse(0);
    }

    private void deliverAll() {
        List<Packet> inFlight = world.network.inFlight;
        for (int generation = 0; !inFlight.isEmpty(); generation++) {
            List<Packet> batch = List.copyOf(inFlight);
            inFlight.clear();
            batch.forEach(world::deliver);
            if (generation == MOST_GENERATIONS) {
                throw new Violation("Reachable", "messages go on for ever, with no timer and no call");
            }
        }
    }

    private void beat() {
        for (int node = 0; node < world.setup.maxSize(); node++) {
            for (int peer : world.isGone(node)
                    ? Ranks.of()
                    : world.daemon(node).membership().watched()) {
                if (world.isGone(peer)
                        && world.daemon(node).membership().watched().contains(peer)) {
                    world.perform(node, world.daemon(node).suspect(peer));
                }
            }
            if (!world.isGone(node)) {
                world.perform(node, world.daemon(node).tick());
            }
        }
        deliverAll();
        for (FenceLog log : world.fences.values()) {
            if (log.inquiry > 0 && !world.isGone(ROOT)) {
                FenceInput conclude = new FenceInput.Conclude(log.inquiry);
                log.inquiry = 0;
                world.perform(ROOT, world.daemon(ROOT).toFence(log.group.id(), conclude));
            }
        }
        deliverAll();
    }

    private void catchUp() {
        for (FenceLog log : world.fences.values()) {
            boolean entered = true;
            while (entered) {
                entered = enterUpTo(log, log.lastRound());
            }
        }
    }

    /** Returns whether any member entered. */
    private boolean enterUpTo(FenceLog log, int round) {
        boolean any = false;
        for (int member = 0; member < log.roster.size(); member++) {
            if (takesPart(log, member) && !log.isWaiting(member) && log.roundOf(member) < round) {
                int home = log.roster.home(member);
                FenceInput enter = new FenceInput.Enter(member, log.enter(member, Integer.BYTES));
                world.perform(home, world.daemon(home).toFence(log.group.id(), enter));
                any = true;
            }
        }
        deliverAll();
        return any;
    }

    private boolean takesPart(FenceLog log, int member) {
        int home = log.roster.home(member);
        return !world.isGone(home)
                && world.daemon(home).fences().of(log.group.id()).isPresent();
    }

    private Optional<Violation> owed() {
        Ranks lost = world.declaredLost();
        int unsettled = -1;
        for (int node = 0; node < world.setup.maxSize(); node++) {
            if (world.isGone(node)) {
                if (!world.isGone(ROOT) && node < world.size() && !lost.contains(node)) {
                    return owing("LossIsLearned", "node " + node + " is gone, and is never declared lost");
                }
            } else if (world.isGone(ROOT) || lost.contains(node)) {
                return owing(
                        lost.contains(node) ? "LostIsTold" : "RootLossEndsAll",
                        "node " + node + " never learns that it is out");
            } else if (world.daemon(node).membership().epoch()
                    != world.daemon(ROOT).membership().epoch()) {
                return owing("LossIsLearned", "node " + node + " never learns of the latest epoch");
            } else if (world.daemon(node).fences().isAnyUnderWay()) {
                unsettled = node;
            }
        }
        int waiter = unsettled;
        return world.post
                .owed(node -> !world.isGone(node))
                .or(() -> world.fences.values().stream()
                        .flatMap(log -> owedTo(log, "Recovery").stream())
                        .findFirst())
                .or(() -> waiter < 0
                        ? Optional.empty()
                        : owing("Recovery", "node " + waiter + " never learns how a round ended"));
    }

    private Optional<Violation> owedTo(FenceLog log, String property) {
        for (int member = 0; member < log.roster.size(); member++) {
            boolean behind = takesPart(log, member) && log.roundOf(member) < log.lastRound();
            if (!world.crashed.get(log.roster.home(member)) && (log.isWaiting(member) || behind)) {
                return owing(property, log.describe(member) + " waits for ever in round " + log.roundOf(member));
            }
        }
        return Optional.empty();
    }

    private static Optional<Violation> owing(String property, String what) {
        return Optional.of(Violation.stuck(property, what));
    }

    /** With a lost member the verdict may still have to be fetched, so only an intact group must do without timers. */
    private void runFreshRound(FenceLog log) {
        if (log.roster.membersOn(world.declaredLost()).isEmpty() && enterUpTo(log, log.lastRound() + 1)) {
            owedTo(log, "NoNeedlessAbort").ifPresent(violation -> {
                throw violation;
            });
        }
    }
}
