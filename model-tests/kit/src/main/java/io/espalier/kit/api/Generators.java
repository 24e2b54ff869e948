package io.espalier.kit.api;

import io.espalier.core.Shape;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Recipe;
import io.espalier.kit.sim.Recipe.Feature;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntFunction;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Generators for jqwik properties. docs/fuzzing.md names the kinds of work and of fault; more may be added. */
public final class Generators {
    private static final int MOST_STEPS = 2_000;

    private Generators() {}

    /** Generates shapes of every kind, narrow enough to give small trees some depth. */
    public static Arbitrary<Shape> shapes() {
        Arbitrary<Integer> widths = Arbitraries.integers().between(1, 4);
        return Arbitraries.<Shape>oneOf(
                widths.<Shape>map(Shape::radix),
                widths.<Shape>map(Shape::slurm),
                Arbitraries.of(Shape.binomial(), Shape.flat()));
    }

    /** Generates sizes from 1 to 64, most of them small. */
    public static Arbitrary<Integer> sizes() {
        return Arbitraries.integers().between(1, Recipe.MOST_NODES);
    }

    /** Generates one to three groups, each as the node of each of its members. A node may have several. */
    public static Arbitrary<List<List<Integer>>> groups(int nodes) {
        return Arbitraries.integers()
                .between(0, nodes - 1)
                .list()
                .ofMinSize(1)
                .ofMaxSize(6)
                .list()
                .ofMinSize(1)
                .ofMaxSize(3);
    }

    /** Generates sets of the kinds of work, such as {@code fence} and {@code broadcasts}. */
    public static Arbitrary<Set<String>> workloads() {
        return Arbitraries.subsetOf(names(EnumSet.range(Feature.FENCE, Feature.ABORTING)))
                .ofMinSize(1);
    }

    /** Generates sets of the kinds of fault, such as {@code drop} and {@code crash}. */
    public static Arbitrary<Set<String>> faults() {
        return Arbitraries.subsetOf(names(EnumSet.range(Feature.REORDER, Feature.OVERFLOW)));
    }

    /** Generates schedules over every tree, group, workload and fault. */
    public static Arbitrary<Schedule> schedules() {
        return schedules(shapes(), sizes(), Generators::groups, workloads(), faults());
    }

    /** Generates schedules within these bounds. A name that is no kind of work or fault is refused. */
    public static Arbitrary<Schedule> schedules(
            Arbitrary<Shape> shapes,
            Arbitrary<Integer> sizes,
            IntFunction<Arbitrary<List<List<Integer>>>> groupsOfSize,
            Arbitrary<Set<String>> workloads,
            Arbitrary<Set<String>> faults) {
        return sizes.<Schedule>flatMap(nodes -> {
            if (nodes < 1 || nodes > Recipe.MOST_NODES) {
                throw new IllegalArgumentException("a schedule has 1 to " + Recipe.MOST_NODES + " nodes, not " + nodes);
            }
            return Combinators.combine(
                            shapes,
                            groupsOfSize.apply(nodes),
                            workloads,
                            faults,
                            Arbitraries.integers().between(1, MOST_STEPS),
                            Arbitraries.longs())
                    .<Schedule>as((shape, groups, work, faulty, length, seed) -> {
                        if (groups.stream()
                                .anyMatch(group -> group.isEmpty()
                                        || group.size() > Recipe.MOST_NODES
                                        || group.stream().anyMatch(home -> home < 0 || home >= nodes))) {
                            throw new IllegalArgumentException(
                                    groups + " are not groups of 1 to 64 members on " + nodes + " nodes");
                        }
                        Set<Feature> features = EnumSet.noneOf(Feature.class);
                        work.forEach(name -> features.add(feature(name)));
                        faulty.forEach(name -> features.add(feature(name)));
                        return new Schedule(new Recipe(shape, nodes, groups, features, length, seed)
                                .run(Observer.NONE)
                                .script());
                    });
        });
    }

    private static List<String> names(Set<Feature> features) {
        return features.stream()
                .map(feature -> feature.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    private static Feature feature(String name) {
        return Arrays.stream(Feature.values())
                .filter(feature -> feature.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + name + "' is none of " + names(EnumSet.allOf(Feature.class))));
    }
}
