package io.espalier.kit.program;

import io.espalier.core.node.Setup;
import io.espalier.kit.BadInputException;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.Recipe;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Target;
import io.espalier.kit.sim.Topology;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;

/** Espalier's own nodes, with the calls that a user's program makes. */
public record ProgramTarget(ProgramSettings settings) implements Target {
    /** What is left of the programs after this many steps runs in one fixed order. */
    private static final int MOST_STEPS = Script.MOST_STEPS;

    @Override
    public Recipe recipe(long seed, long run) {
        Random random = Recipe.random(seed, run);
        Set<Fault> chosen = EnumSet.allOf(Fault.class);
        chosen.removeIf(fault -> random.nextInt(3) == 0 || !faults().contains(fault));
        Script scene = new Script(
                settings.topology(), OptionalInt.of(random.nextInt(Script.HIGHEST_SEED)), List.of(), List.of());
        return new Recipe(
                scene, Recipe.Callers.USERS_PROGRAMS, List.of(), Set.of(), chosen, MOST_STEPS, random.nextLong());
    }

    @Override
    public ProgramCluster cluster(Simulator simulator, Script steps) {
        Setup own = settings.topology().setup();
        Setup stored = steps.setup();
        if (steps.programSeed().isEmpty()) {
            throw new BadInputException("this schedule was not saved by a Simulation: it has no setting 'program'");
        } else if (stored.size() != own.size()
                || steps.topology().nodes() != own.maxSize()
                || stored.standbys() != own.standbys()
                || !stored.shape().equals(own.shape())) {
            throw new BadInputException(
                    "this schedule is for " + describe(stored) + ", and the simulation has " + describe(own));
        }
        return new ProgramCluster(simulator, settings, steps.programSeed().getAsInt());
    }

    private static String describe(Setup setup) {
        return setup.size() + " of at most " + setup.maxSize() + " nodes in the shape " + setup.shape()
                + (setup.isNamed() ? ", named and with " + setup.standbys() + " standbys" : "");
    }

    @Override
    public Set<Fault> faults() {
        return settings.faults();
    }

    @Override
    public long shrinkingBudget() {
        return 500_000;
    }

    @Override
    public boolean mayShrinkTo(Topology topology) {
        return topology.equals(settings.topology());
    }
}
