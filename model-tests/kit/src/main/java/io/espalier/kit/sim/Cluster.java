package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.kit.check.Violation;
import io.espalier.kit.sim.Network.Packet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The nodes that a {@link Simulator} drives, with the checks on what they do: Espalier's own, or driven programs. Any
 * method may throw a {@link Violation} or a {@link Breakdown}.
 */
public interface Cluster {
    /** What must still happen, and the time by which it must. */
    record Obligation(long due, Supplier<Violation> failure) {}

    void start();

    /** The run is at its end, and has not failed so far. */
    default void finish() {}

    /** Frees what the run has used. */
    default void stop() {}

    Calls calls();

    /** Returns the timeout of a call whose deadline is not to pass, in milliseconds. */
    long patientTimeout();

    /** Returns the nodes that have crashed, ended or been declared lost. */
    Ranks failed();

    /** Returns the peers that a step could have this node suspect. */
    Ranks suspectable(int node);

    /** Returns whether the node would now tell its callers of an outcome. */
    boolean isResponsive(int node);

    /** Returns whether a message's copy goes right behind it, so that its link stays in order, or behind all others. */
    boolean keepsCopiesInOrder();

    /** Returns what an unforeseen exception says of the nodes, or throws it if it says nothing. */
    default Violation explain(RuntimeException problem) {
        throw problem;
    }

    /** Returns the index of the process that is the root now. */
    default int root() {
        return Tree.ROOT;
    }

    /** Returns whether the tree is sure to go on without that process. */
    default boolean canSpare(int node) {
        return node != Tree.ROOT;
    }

    /** Returns whether a schedule may crash or restart that process now. */
    default boolean mayStop(int node) {
        return true;
    }

    // Steps

    /** Is told of each step that is not skipped. */
    default void beforeStep(Action action) {}

    /** Takes a step that is not about the network or the time, if it can happen, after {@link Simulator#begin}. */
    void take(Action action);

    boolean mayEnter(Caller caller);

    void enter(Caller caller, int bytes, long timeout);

    /** Returns whether a process was there to take it. */
    boolean deliver(Packet packet);

    void crash(int node);

    default boolean hasPrograms() {
        return false;
    }

    /** Returns the steps that users' programs could take now. */
    default List<Action> readySteps() {
        return List.of();
    }

    // Time

    /** Returns when a running node's next timer is due. */
    long nextTimer();

    void fireTimers();

    /** Is told before any timer fires at that time. */
    default void deadlinePassed(Caller caller) {}

    /** Is told when all that was due at this time has happened. */
    default void timePassed() {}

    // Healing

    /** The faults have stopped. */
    void heal();

    /** Does what needs neither a message nor time, and returns whether there was any. */
    boolean progress();

    /** Returns what is owed soonest, if anything is. */
    Optional<Obligation> owed();

    /** Returns whether calls must end with no timer, once all messages have arrived. */
    boolean mustNeedNoTimer(boolean isLastRound);
}
