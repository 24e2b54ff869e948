package io.espalier.kit.driver;

import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.AimedRound;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Moves;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Openings;
import io.espalier.kit.sim.Openings.Fate;
import io.espalier.kit.sim.Recipe;
import io.espalier.kit.sim.Run;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Silence;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Topology;
import io.espalier.kit.sim.Work;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Says what each run of a campaign is. After a few small ones, random runs take turns with {@link AimedRound}s and set
 * {@link Openings}. All the openings come in the first 200 runs of each 1,000, the cheapest first.
 */
final class RunPlan {
    private static final int SMALL_RUNS = 20;
    private static final int RUNS_PER_CYCLE = 1_000;
    private static final int FEW_NODES = 7;
    private static final List<Shape> SHAPES =
            List.of(Shape.radix(1), Shape.radix(2), Shape.radix(3), Shape.binomial(), Shape.slurm(2), Shape.flat());

    /** Just past what 8 bits can count. */
    private static final int PAST_A_BYTE = 260;

    /** Leaves a call with the usual timeout its whole time to recover. */
    private static final int SHORT_OUTAGE_SECONDS = 35;

    /** Larger payloads get a run for each power of two, in case a program's messages hold all earlier rounds. */
    private static final int SMALL_PAYLOAD_BYTES = 4_096;

    /**
     * A run before its settings and faults are drawn.
     *
     * @param groups the steps that declare its groups, if they are not to be drawn
     * @param steps the most random steps after the opening, for each node
     */
    private record Outline(int nodes, Optional<Shape> shape, List<Action> groups, Consumer<Moves> opening, int steps) {}

    private final DrivenTarget target;
    private final Declaration declaration;
    private final DrivenTarget.Options options;
    private final Bounds bounds;
    private final Set<Fault> faults;
    private final Reach reach;
    private Optional<Boolean> takesLongTimeouts = Optional.empty();

    /** A trial of long timeouts that did worse than get stuck. It is the next run, so that the campaign reports it. */
    private Optional<Recipe> failedTrial = Optional.empty();

    RunPlan(DrivenTarget target, Declaration declaration, DrivenTarget.Options options) {
        this.target = target;
        this.declaration = declaration;
        this.options = options;
        this.bounds = options.bounds();
        this.faults = target.faults();
        this.reach = target.reach();
    }

    Recipe recipe(long seed, long run) {
        Random random = Recipe.random(seed, run);
        Outline outline = outline(run, random);
        Recipe recipe = failedTrial.orElseGet(() -> recipe(outline, run, random));
        failedTrial = Optional.empty();
        return recipe;
    }

    private Outline outline(long run, Random random) {
        long place = run % RUNS_PER_CYCLE - SMALL_RUNS;
        if (place >= 0 && place % 3 == 2) {
            List<Outline> openings = openings(random, run < RUNS_PER_CYCLE);
            if (place / 3 < openings.size()) {
                return openings.get((int) (place / 3));
            } else if (place % 2 == 0) {
                return anyBoundary(random);
            }
        }
        if (place >= 0 && place % 3 != 0 && declaration.has(Declaration.FENCE)) {
            long turn = place % 3 == 1 ? place / 3 : random.nextInt(Integer.MAX_VALUE);
            return new Outline(
                    3 + random.nextInt(3),
                    Optional.empty(),
                    List.of(),
                    moves -> AimedRound.play(moves, faults, turn),
                    2);
        }
        // The first runs are the smallest, so the first failure usually is small too.
        int most = (int) Math.min(FEW_NODES, 3 + run / 50);
        int nodes = run % 50 == 10 && !options.mixed() ? 1 : 2 + random.nextInt(most - 1);
        return new Outline(nodes, Optional.empty(), List.of(), Recipe.NO_OPENING, 20);
    }

    // Set openings

    /** The longest run would be the same each time, so it comes once. */
    private List<Outline> openings(Random random, boolean withLongestRun) {
        List<Outline> runs = new ArrayList<>();
        addCulprits(runs);
        addTraps(runs);
        addPayloads(runs);
        for (long wrap : List.of(Reach.CLOCK_WRAP / 2, Reach.CLOCK_WRAP)) {
            runs.add(at(2, opening -> opening.clock(wrap, false)));
            runs.add(at(3, opening -> opening.clock(wrap, true)));
            runs.add(aimedAfter(3, opening -> opening.clockBefore(wrap), random));
        }
        addOutages(runs, random);
        if (declaration.has(Declaration.MESSAGES) || declaration.has(Declaration.BROADCASTS)) {
            runs.add(at(3, opening -> opening.burst(PAST_A_BYTE)));
        }
        if (declaration.has(Declaration.GROUPS)) {
            // A fault may end a run before its groups have met, so the most come without one too.
            runs.addAll(List.of(withGroups(17, 40), withGroups(bounds.groups(), 0), withGroups(bounds.groups(), 40)));
        }
        if (declaration.has(Declaration.FENCE)) {
            addRounds(runs, random);
        }
        addNodes(runs);
        if (declaration.has(Declaration.FENCE) && withLongestRun) {
            runs.add(at(2, opening -> opening.rounds(bounds.rounds(), new Pace(bounds, reach))));
        }
        return runs;
    }

    /** In a binary tree node 1 is a relay, the last node a leaf, and with 7 nodes 2 its parent. */
    private void addCulprits(List<Outline> runs) {
        int last = Math.min(FEW_NODES, bounds.nodes()) - 1;
        Optional<Shape> tree = Optional.of(Shape.radix(2));
        addFate(runs, last + 1, tree, Fate.ABSENT, Ranks.of(1, Math.min(2, last), last));
        addFate(runs, last + 1, tree, Fate.CANCELS, Ranks.of(last));
        addFate(runs, last + 1, tree, Fate.CRASHES, Ranks.of(1));
        addFate(runs, last + 1, tree, Fate.CRASHES, Ranks.of(Math.max(1, last - 1), last));
        addFate(runs, last + 1, tree, Fate.VANISHES, Ranks.of(1, last));
    }

    private void addFate(List<Outline> runs, int nodes, Optional<Shape> shape, Fate fate, Ranks victims) {
        if (fate.isPossible(faults) && declaration.has(Declaration.FENCE)) {
            runs.add(new Outline(nodes, shape, List.of(), open(opening -> opening.befall(fate, victims)), 0));
        }
    }

    private void addTraps(List<Outline> runs) {
        if (!declaration.has(Declaration.FENCE)) {
            return;
        }
        List<Silence> silences = Silence.among(faults);
        if (!silences.isEmpty() && faults.contains(Fault.TIMEOUT)) {
            runs.add(at(2, opening -> opening.unheardDecision(silences.get(0))));
        }
        if (!silences.isEmpty() && faults.contains(Fault.CANCEL)) {
            runs.add(at(2, opening -> opening.overtakenDecision(silences.get(0))));
        }
        addFate(runs, 3, Optional.of(Shape.flat()), Fate.COPIED, Ranks.of(2));
        if (copiesMayComeLate()) {
            runs.add(at(2, opening -> opening.lateCopies(1, false)));
        }
        boolean mayLose = faults.contains(Fault.CRASH) || faults.contains(Fault.SUSPECT);
        if (mayLose && declaration.has(Declaration.GROUPS) && bounds.groups() > 1 && bounds.nodes() > 2) {
            List<Action> ends = List.of(Action.ofGroup(Action.Verb.LAUNCH, 0, 1, List.of(0, 2)));
            runs.add(new Outline(3, Optional.of(Shape.radix(1)), ends, open(opening -> opening.lostRelay()), 0));
        }
    }

    private boolean copiesMayComeLate() {
        return faults.contains(Fault.DUPLICATE) && faults.contains(Fault.REORDER);
    }

    private Outline withGroups(int count, int steps) {
        List<Action> groups = List.of(Action.of(Action.Verb.GROUPS, Math.min(count, bounds.groups())));
        return new Outline(3, Optional.empty(), groups, Recipe.NO_OPENING, steps);
    }

    /** A buffer may be one short or one over, so each power of two is tried with its neighbours. */
    private void addPayloads(List<Outline> runs) {
        List<Integer> sizes = new ArrayList<>();
        for (int power = 16; power + 1 < bounds.bytes() && power <= 1 << 16; power *= 2) {
            sizes.addAll(List.of(power - 1, power, power + 1));
            if (power >= SMALL_PAYLOAD_BYTES) {
                List<Integer> ofRun = List.copyOf(sizes);
                runs.add(at(3, opening -> opening.payloads(ofRun)));
                sizes.clear();
            }
        }
        sizes.add(0, bounds.bytes());
        runs.add(at(2, opening -> opening.payloads(sizes)));
        runs.add(at(2, opening -> opening.repeatedPayload(bounds.bytes())));
    }

    private void addOutages(List<Outline> runs, Random random) {
        List<Silence> silences = Silence.among(faults);
        for (int index = 0; index < 5 && !silences.isEmpty(); index++) {
            Silence silence = index < 2 ? silences.get(0) : any(silences, random);
            boolean isLong = takesLongTimeouts(silences.get(0));
            runs.add(outage(silence, index, isLong, isLong ? Integer.MAX_VALUE : SHORT_OUTAGE_SECONDS));
        }
    }

    /**
     * A program may count on timeouts of at most 100 s, say by repeating a message at a tenth of its timeout. One that
     * is stuck after a short outage under a long timeout therefore gets only short outages, under the usual timeout.
     */
    private boolean takesLongTimeouts(Silence silence) {
        if (takesLongTimeouts.isEmpty()) {
            boolean isStuck = false;
            for (int index = 0; index < 2 && !isStuck && failedTrial.isEmpty(); index++) {
                Recipe trial = recipe(outage(silence, index, true, SHORT_OUTAGE_SECONDS), 0, Recipe.random(0, index));
                Run run = Simulator.run(target, trial, Observer.NONE);
                isStuck = run.violation().filter(found -> found.isOfProgress()).isPresent();
                if (!isStuck && (run.violation().isPresent() || run.breakdown().isPresent())) {
                    failedTrial = Optional.of(trial);
                    target.reset();
                }
            }
            if (isStuck) {
                reach.noteShortOutages(SHORT_OUTAGE_SECONDS);
            }
            takesLongTimeouts = Optional.of(!isStuck);
        }
        return takesLongTimeouts.orElse(false);
    }

    /** Every other one begins after the decision. */
    private Outline outage(Silence silence, int index, boolean isPatient, int mostSeconds) {
        return at(index < 3 ? 2 : 3, opening -> {
            if (isPatient) {
                opening.patience();
            }
            opening.outage(silence, index % 2 == 1, mostSeconds, () -> reach.inputs());
        });
    }

    private void addRounds(List<Outline> runs, Random random) {
        runs.add(at(3, rounds(PAST_A_BYTE)));
        if (copiesMayComeLate() && bounds.rounds() >= PAST_A_BYTE) {
            runs.add(at(2, opening -> opening.lateCopies(256, true)));
        }
        for (int rounds : List.of(127, 255)) {
            runs.add(aimedAfter(3, rounds(rounds), random));
        }
        runs.add(at(2, rounds(255).andThen(opening -> opening.repeatedPayload(16))));
        if (faults.contains(Fault.TIMEOUT) || faults.contains(Fault.CANCEL)) {
            // One who cancels need not hear of the abort, so that takes a third node.
            runs.add(at(faults.contains(Fault.TIMEOUT) ? 2 : 3, opening -> opening.lag(18)));
        }
    }

    /** A flat tree fills a table of children too. Only the widest runs have faults, as they pass every width. */
    private void addNodes(List<Outline> runs) {
        Optional<Shape> flat = Optional.of(Shape.flat());
        for (int nodes : List.of(8, 10, 16, 18, 32, 34, 64)) {
            if (nodes < bounds.nodes()) {
                runs.add(new Outline(nodes, flat, List.of(), Recipe.NO_OPENING, 0));
            }
        }
        for (Shape shape : List.of(Shape.flat(), Shape.radix(1), Shape.binomial())) {
            runs.add(new Outline(bounds.nodes(), Optional.of(shape), List.of(), Recipe.NO_OPENING, 0));
        }
        // The last node is the first to fall off the end of a mask.
        for (Fate fate : EnumSet.range(Fate.LATE, Fate.CRASHES)) {
            addFate(runs, bounds.nodes(), flat, fate, Ranks.of(bounds.nodes() - 1));
        }
    }

    /** Later runs mix the cheaper boundaries with faults. */
    private Outline anyBoundary(Random random) {
        long wrap = random.nextBoolean() ? Reach.CLOCK_WRAP : Reach.CLOCK_WRAP / 2;
        int bytes = Math.min(bounds.bytes(), 16 + random.nextInt(16 << random.nextInt(10)));
        int rounds = (4 << random.nextInt(5)) - 1 - random.nextInt(2);
        int nodes = any(List.of(8, 9, 9, 10, 12, 16, 17), random);
        return switch (random.nextInt(6)) {
            case 0 -> aimedAfter(3, opening -> opening.clockBefore(wrap), random);
            case 1 -> aimedAfter(3, opening -> opening.repeatedPayload(bytes), random);
            case 2 -> aimedAfter(3, rounds(rounds), random);
            case 3 -> withGroups(3 + random.nextInt(32), 40);
            case 4 -> new Outline(nodes, Optional.empty(), List.of(), Recipe.NO_OPENING, 10);
            default -> aimedAfter(nodes, opening -> {}, random);
        };
    }

    private Consumer<Openings> rounds(int last) {
        return opening -> opening.rounds(Math.min(last, bounds.rounds()), round -> true);
    }

    private Consumer<Moves> open(Consumer<Openings> opening) {
        return moves -> opening.accept(new Openings(moves, faults));
    }

    private Outline at(int nodes, Consumer<Openings> opening) {
        return new Outline(nodes, Optional.empty(), List.of(), open(opening), 0);
    }

    private Outline aimedAfter(int nodes, Consumer<Openings> opening, Random random) {
        long turn = random.nextInt(Integer.MAX_VALUE);
        Consumer<Moves> both = open(opening).andThen(moves -> AimedRound.play(moves, faults, turn));
        return new Outline(nodes, Optional.empty(), List.of(), both, 0);
    }

    // What is drawn for every run

    private Recipe recipe(Outline outline, long run, Random random) {
        int size = Math.min(outline.nodes(), bounds.nodes());
        Shape shape = options.shape().orElse(outline.shape().orElse(any(SHAPES, random)));
        Topology topology = Topology.of(size, shape, random.nextInt(3) == 0 ? Release.DIRECT : Release.TREE);
        int odds = run < 5 ? 0 : any(List.of(0, 15, 30, 30, 50, 50, 100), random);
        Set<Fault> chosen = Fault.ofDriver();
        chosen.removeIf(fault -> random.nextInt(100) >= odds || !faults.contains(fault) || outline.steps() == 0);

        Set<Work> work = EnumSet.noneOf(Work.class);
        for (Work kind : Work.values()) {
            boolean isWanted = declaration.protocols().size() == 1
                    || random.nextInt(3) > (kind == Work.FENCE ? 0 : 1)
                    || (kind == Work.GROUPS && !outline.groups().isEmpty());
            if (isWanted && declaration.has(kind.toString())) {
                work.add(kind);
            }
        }
        List<Action> scene = new ArrayList<>();
        if (options.mixed()) {
            List<Integer> builtin = someNodes(random, size, 1 + random.nextInt(size - 1));
            Collections.sort(builtin);
            builtin.forEach(node -> scene.add(Action.of(Action.Verb.BUILTIN, node)));
        }
        if (work.contains(Work.GROUPS) && !outline.groups().isEmpty()) {
            scene.addAll(outline.groups());
        } else if (work.contains(Work.GROUPS) && outline.steps() > 0) {
            for (int job = 1; job <= 2 && job < bounds.groups(); job++) {
                List<Integer> homes = someNodes(random, size, 1 + random.nextInt(size));
                scene.add(Action.ofGroup(Action.Verb.LAUNCH, 0, job, homes));
            }
        }
        return new Recipe(
                Script.of(topology, scene),
                Recipe.Callers.ON_DRIVEN_PROGRAMS,
                List.of(),
                work,
                chosen,
                outline.opening(),
                outline.steps() == 0 ? 0 : 5 + random.nextInt(outline.steps() * size),
                random.nextLong());
    }

    private static List<Integer> someNodes(Random random, int size, int count) {
        List<Integer> nodes = new ArrayList<>(IntStream.range(0, size).boxed().toList());
        Collections.shuffle(nodes, random);
        return nodes.subList(0, count);
    }

    private static <T> T any(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
