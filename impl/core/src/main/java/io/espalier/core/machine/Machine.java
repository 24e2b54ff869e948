package io.espalier.core.machine;

import io.espalier.core.Ranks;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;

/**
 * One protocol at one node. It is not thread-safe, and calls nothing outside itself.
 *
 * <p>Every field of a machine is a variable of the spec under the same name, and replay compares them all. Constants
 * and caches are marked {@code transient}.
 */
public abstract class Machine {
    private final List<Effect> effects = new ArrayList<>();

    protected Machine() {}

    /** Takes one input, and returns what is to be done, in order. Spec: {@code React}. */
    public final List<Effect> react(Input input) {
        handle(input);
        return Lists.drain(effects);
    }

    protected abstract void handle(Input input);

    protected final void emit(Effect effect) {
        effects.add(effect);
    }

    protected final void send(int to, Message message) {
        emit(new Effect.Send(to, message));
    }

    protected final void send(Ranks nodes, Message message) {
        for (PrimitiveIterator.OfInt each = nodes.iterator(); each.hasNext(); ) {
            send(each.nextInt(), message);
        }
    }

    protected static IllegalArgumentException foreign(Tagged value) {
        return new IllegalArgumentException("not of this protocol: " + value);
    }
}
