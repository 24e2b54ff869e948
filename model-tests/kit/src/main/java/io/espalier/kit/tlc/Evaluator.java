package io.espalier.kit.tlc;

import java.util.List;
import java.util.Optional;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** A model that can be stepped through. Values go in and out as {@link io.espalier.core.machine.Terms}. */
public interface Evaluator extends AutoCloseable {
    List<State> initialStates();

    @Override
    void close(@GuardSatisfied Evaluator this);

    /** One state of the model. */
    interface State {
        /** Throws {@link Failure} if the spec cannot be evaluated here. */
        List<State> successors();

        /** Returns the value of a variable, or of {@code variable[index]}. */
        Object get(String variable, int... index);

        State with(String variable, Object term);

        /** Returns a number that is equal for states which the model's view cannot tell apart. */
        long fingerprint();

        /** Returns a number that is equal for states in which every variable is. */
        long wholeFingerprint();

        Optional<String> violatedInvariant();
    }

    /** The spec met a value that it has no meaning for. */
    final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        Failure(RuntimeException cause) {
            super(String.valueOf(cause.getMessage()).lines().findFirst().orElse(""), cause);
        }
    }
}
