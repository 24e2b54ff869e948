package io.espalier.core.term;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;

/**
 * Decides whether a process that asks to join founds the tree instead. It must be the first seed, and every seed must
 * have said that it is in no tree. So one that restarts behind a partition founds no second tree. Spec: {@code
 * FoundingNode}.
 */
public final class Founding extends Machine {
    /** The input by which the seed at this place in the list says that it is in no tree. It may be this very process. */
    @StoredName("unattached")
    public record Unattached(int seed, boolean isSelf) implements Input {}

    /** The input by which a seed says anything else, or cannot be reached. */
    @StoredName("unsure")
    public record Unsure(int seed) implements Input {}

    /** The effect by which this process founds the tree. */
    @StoredName("found")
    public record Found() implements Effect {}

    private final int seeds;
    private Ranks unattached = Ranks.of();

    public Founding(int seeds) {
        this.seeds = seeds;
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof Unattached said && (said.seed() > 0 || said.isSelf())) {
            unattached = unattached.union(Ranks.of(said.seed()));
        } else if (input instanceof Unattached said) {
            unattached = unattached.minus(Ranks.of(said.seed()));
        } else if (input instanceof Unsure unsure) {
            unattached = unattached.minus(Ranks.of(unsure.seed()));
        } else {
            throw foreign(input);
        }
        if (unattached.size() == seeds) {
            emit(new Found());
        }
    }
}
