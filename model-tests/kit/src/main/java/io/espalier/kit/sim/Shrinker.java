package io.espalier.kit.sim;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.kit.sim.Topology.Limits;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a failing schedule as short and plain as it can, while it fails the same way. */
public final class Shrinker {
    private static final int FEW_STEPS = 60;
    private static final int SHORT_ENOUGH = 12;
    private static final int OTHER_FAILURES = 10;

    /** Above this, the first passes try to remove only the nodes at both ends. */
    private static final int FEW_NODES = 16;

    /** What a new process costs, in inputs. */
    private static final int RESTART_COST = 2_000;

    private final Target target;
    private Run best;
    private long spent;

    private Shrinker(Target target, Run failure) {
        this.target = target;
        this.best = failure;
    }

    /** Deleting steps cannot change the tree much, so small runs get a chance to fail the same way in fewer. */
    static Run shrink(Target target, Run failure, long seed) {
        Run best = shrink(target, failure);
        Iterator<Recipe> recipes = target.smallRecipes(seed).iterator();
        for (int found = 0; found < OTHER_FAILURES && steps(best) > SHORT_ENOUGH && recipes.hasNext(); ) {
            Run other = Simulator.run(target, recipes.next(), Observer.NONE);
            if (other.failsLike(failure)) {
                found++;
                other = shrink(target, other);
                best = steps(other) < steps(best) ? other : best;
            }
        }
        return best;
    }

    private static int steps(Run run) {
        return run.script().actions().size();
    }

    public static Run shrink(Target target, Run failure) {
        Shrinker shrinker = new Shrinker(target, failure);
        shrinker.mergeRounds();
        boolean progress = failure.cost() <= target.shrinkingBudget();
        while (progress) {
            progress = shrinker.removeNodes(false)
                    || shrinker.removeRuns()
                    || shrinker.lowerAmounts()
                    || shrinker.simplifySetup()
                    || shrinker.simplifySteps()
                    || shrinker.removePairs()
                    || (shrinker.best.script().setup().maxSize() > FEW_NODES && shrinker.removeNodes(true));
        }
        return shrinker.best;
    }

    private List<Action> actions() {
        return best.script().actions();
    }

    private boolean attempt(Topology topology, List<Action> actions) {
        if (spent > target.shrinkingBudget() || !target.mayShrinkTo(topology)) {
            return false;
        }
        Run run = Simulator.run(target, best.script().with(topology, actions), target.faults(), Observer.NONE);
        // A program that hangs would cost its whole timeout at each try, so that ends the shrinking.
        spent += run.hasNoEnd() ? target.shrinkingBudget() + 1 : run.cost() + topology.nodes();
        spent += run.breakdown().isPresent() ? RESTART_COST : 0;
        boolean fails = run.failsLike(best);
        if (fails) {
            best = run;
        }
        return fails;
    }

    private boolean attempt(List<Action> actions) {
        return attempt(best.script().topology(), actions);
    }

    private static <T> List<T> without(List<T> items, int from, int count) {
        List<T> rest = new ArrayList<>(items);
        rest.subList(from, Math.min(from + count, rest.size())).clear();
        return rest;
    }

    /** Rounds up to one number and then up to a higher one are the rounds up to the higher, so this needs no try. */
    private void mergeRounds() {
        List<Action> merged = new ArrayList<>();
        for (Action action : actions()) {
            int last = merged.size() - 1;
            if (action.verb() == Action.Verb.ROUNDS
                    && last >= 0
                    && merged.get(last).verb() == Action.Verb.ROUNDS) {
                merged.remove(last);
            }
            merged.add(action);
        }
        best = best.with(best.script().with(best.script().topology(), merged));
    }

    /** Finds the least size, count or time at which the run still fails, which usually names the bug. */
    private boolean lowerAmounts() {
        boolean any = false;
        for (int step = 0; target.shrinksAmounts() && step < actions().size(); step++) {
            Action action = actions().get(step);
            for (int index = 0; index < action.numbers().size(); index++) {
                any |= action.verb().highestAmount(index) > 0 && !isUsual(action, index) && lower(step, index);
            }
        }
        return any;
    }

    /** A story reads better with a whole payload's name and a round number of seconds than with the least ones. */
    private static boolean isUsual(Action action, int index) {
        return switch (action.verb()) {
            case ENTER -> action.at(index) <= Moves.SMALL_BYTES;
            case WAIT, STALL -> action.at(index) <= Script.HIGHEST_NUMBER;
            default -> action.verb() == Action.Verb.TIMEOUT || action.verb() == Action.Verb.PATIENCE;
        };
    }

    private boolean lower(int step, int index) {
        List<Action> steps = new ArrayList<>(actions());
        if (step >= steps.size() || index >= steps.get(step).numbers().size()) {
            return false;
        }
        Action action = steps.get(step);
        int passes = -1;
        int fails = action.at(index);
        // One below comes first, so that an amount that is already the least costs one try.
        for (int amount = fails - 1; amount > passes; amount = passes + (fails - passes) / 2) {
            steps.set(step, action.with(index, amount));
            if (attempt(steps)) {
                fails = amount;
            } else {
                passes = amount;
            }
        }
        return fails < action.at(index);
    }

    private boolean removeRuns() {
        int before = actions().size();
        for (int length = before; length > 0; length /= 2) {
            for (int from = 0; from < actions().size(); ) {
                from += attempt(without(actions(), from, length)) ? 0 : length;
            }
        }
        return actions().size() < before;
    }

    /** Some steps go only together, such as a copy and its delivery. */
    private boolean removePairs() {
        for (int later = actions().size() - 1; later > 0 && actions().size() <= FEW_STEPS; later--) {
            for (int earlier = 0; earlier < later; earlier++) {
                if (attempt(without(without(actions(), later, 1), earlier, 1))) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean removeNodes(boolean triesAll) {
        Setup setup = best.script().setup();
        for (int node = setup.maxSize() - 1; node > 0; node--) {
            if (!triesAll && setup.maxSize() > FEW_NODES && node > 2 && node < setup.maxSize() - 3) {
                continue;
            }
            int gone = node;
            Setup smaller = Topology.setup(
                    setup.size() - (gone < setup.size() ? 1 : 0),
                    setup.maxSize() - 1,
                    setup.shape(),
                    setup.release(),
                    setup.routing(),
                    Limits.of(setup));
            if (attempt(
                    best.script().topology().with(smaller),
                    actions().stream()
                            .filter(action -> !action.nodes().contains(gone))
                            .map(action -> renumber(action, gone))
                            .toList())) {
                return true;
            }
        }
        return false;
    }

    private static Action renumber(Action action, int gone) {
        boolean worldCall = action.verb().namesMember() && action.at(1) == 0;
        return new Action(
                action.verb(),
                action.kind(),
                IntStream.range(0, action.numbers().size())
                        .mapToObj(index -> {
                            boolean counts = action.isNode(index)
                                    || (worldCall && index == 2)
                                    || action.verb() == Action.Verb.GROW;
                            return action.at(index) - (counts && action.at(index) > gone ? 1 : 0);
                        })
                        .toList());
    }

    private boolean simplifySetup() {
        Topology topology = best.script().topology();
        Setup now = topology.setup();
        int size = now.size();
        int most = now.maxSize();
        Limits limits = Limits.of(now);
        List<Setup> plainer = List.of(
                Topology.setup(most, most, now.shape(), now.release(), now.routing(), limits),
                Topology.setup(size, most, Shape.radix(1), now.release(), now.routing(), limits),
                Topology.setup(size, most, now.shape(), Release.TREE, now.routing(), limits),
                Topology.setup(size, most, now.shape(), now.release(), Routing.TREE, limits),
                Topology.setup(size, most, now.shape(), now.release(), now.routing(), Limits.USUAL));
        Stream<Topology> others = Stream.of(
                new Topology(now, 1, topology.inboxLimit()),
                new Topology(now, topology.families(), Topology.INBOX_LIMIT));
        return Stream.concat(plainer.stream().map(setup -> topology.with(setup)), others)
                .anyMatch(other -> !other.equals(topology)
                        && attempt(
                                other,
                                actions().stream()
                                        .filter(action ->
                                                action.nodes().stream().allMatch(node -> node < other.nodes()))
                                        .toList()));
    }

    private boolean simplifySteps() {
        for (int index = 0; index < actions().size(); index++) {
            for (Action simpler : simplerThan(actions().get(index))) {
                List<Action> changed = new ArrayList<>(actions());
                changed.set(index, simpler);
                if (attempt(changed)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns the step with an older message in place of a newer, or with a group without one of its members. */
    private static List<Action> simplerThan(Action action) {
        List<Action> simpler = new ArrayList<>();
        if (action.verb().namesMessage() && action.at(2) > 0) {
            simpler.add(action.with(2, action.at(2) - 1));
        } else if (action.verb().namesHomes() && action.numbers().size() > action.verb().least) {
            for (int member = action.homes().size() - 1; member >= 0; member--) {
                simpler.add(
                        Action.ofGroup(action.verb(), action.at(0), action.at(1), without(action.homes(), member, 1)));
            }
        }
        return simpler;
    }
}
