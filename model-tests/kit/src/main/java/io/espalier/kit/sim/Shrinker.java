package io.espalier.kit.sim;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.daemon.Setup;
import io.espalier.core.routing.Routing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Makes a failing schedule as short and plain as it can, while it breaks the same guarantee. */
public final class Shrinker {
    /** Counted in deliveries and not in time, so that every machine gets the same result. */
    private static final long BUDGET = 20_000_000;

    private static final int FEW_STEPS = 60;

    private final String property;
    private final Function<Script, Simulator.Result> runner;
    private final long budget;
    private Simulator.Result best;
    private long spent;

    private Shrinker(Simulator.Result failure, Function<Script, Simulator.Result> runner, long budget) {
        this.property = failure.violation().orElseThrow().property();
        this.runner = runner;
        this.budget = budget;
        this.best = failure;
    }

    public static Simulator.Result shrink(Simulator.Result failure) {
        return shrink(failure, script -> Simulator.run(script, Observer.NONE), BUDGET);
    }

    /** Stops when the runs have had about {@code budget} deliveries and steps. */
    public static Simulator.Result shrink(
            Simulator.Result failure, Function<Script, Simulator.Result> runner, long budget) {
        Shrinker shrinker = new Shrinker(failure, runner, budget);
        boolean progress = true;
        while (progress) {
            progress = shrinker.removeNodes()
                    || shrinker.removeRuns()
                    || shrinker.simplifySetup()
                    || shrinker.simplifySteps()
                    || shrinker.removePairs();
        }
        return shrinker.best;
    }

    private List<Action> actions() {
        return best.script().actions();
    }

    private boolean attempt(Setup setup, List<Action> actions) {
        if (spent > budget) {
            return false;
        }
        Simulator.Result result = runner.apply(new Script(setup, actions, List.of()));
        spent += result.deliveries() + actions.size() + setup.maxSize();
        boolean same = result.violation()
                .filter(violation -> violation.property().equals(property))
                .isPresent();
        if (same) {
            best = result;
        }
        return same;
    }

    private boolean attempt(List<Action> actions) {
        return attempt(best.script().setup(), actions);
    }

    private static List<Action> without(List<Action> actions, int from, int count) {
        List<Action> rest = new ArrayList<>(actions);
        rest.subList(from, Math.min(from + count, rest.size())).clear();
        return rest;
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

    private boolean removeNodes() {
        Setup setup = best.script().setup();
        for (int node = setup.maxSize() - 1; node > 0; node--) {
            int gone = node;
            Setup smaller = Script.setup(
                    setup.size() - (gone < setup.size() ? 1 : 0),
                    setup.maxSize() - 1,
                    setup.shape(),
                    setup.release(),
                    setup.routing(),
                    setup.window(),
                    setup.holdLimit());
            if (attempt(
                    smaller,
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
        Setup now = best.script().setup();
        int size = now.size();
        int most = now.maxSize();
        List<Setup> plainer = List.of(
                Script.setup(most, most, now.shape(), now.release(), now.routing(), now.window(), now.holdLimit()),
                Script.setup(size, most, Shape.radix(1), now.release(), now.routing(), now.window(), now.holdLimit()),
                Script.setup(size, most, now.shape(), Release.TREE, now.routing(), now.window(), now.holdLimit()),
                Script.setup(size, most, now.shape(), now.release(), Routing.TREE, now.window(), now.holdLimit()),
                Script.setup(size, most, now.shape(), now.release(), now.routing(), Setup.WINDOW, Setup.HOLD_LIMIT));
        return plainer.stream().anyMatch(setup -> !setup.equals(now) && attempt(setup, actions()));
    }

    /** Tries an older message in place of a newer, and a job without one of its ranks. */
    private boolean simplifySteps() {
        for (int index = 0; index < actions().size(); index++) {
            Action action = actions().get(index);
            List<Integer> numbers = new ArrayList<>(action.numbers());
            if (action.verb().namesMessage() && action.at(2) > 0) {
                numbers.set(2, action.at(2) - 1);
            } else if (action.verb() == Action.Verb.LAUNCH && numbers.size() > action.verb().least) {
                numbers.remove(numbers.size() - 1);
            } else {
                continue;
            }
            List<Action> changed = new ArrayList<>(actions());
            changed.set(index, new Action(action.verb(), action.kind(), numbers));
            if (attempt(changed)) {
                return true;
            }
        }
        return false;
    }
}
