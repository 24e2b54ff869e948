package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.kit.sim.Action.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The ways to keep one node from its peers for a while. */
public enum Silence {
    PARTITION(Fault.PARTITION),
    DROP(Fault.DROP),
    /** Nothing reaches the node. */
    DEAF(Fault.ONE_WAY),
    /** Nothing leaves it. */
    MUTE(Fault.ONE_WAY),
    FREEZE(Fault.FREEZE),
    /** No message arrives anywhere, and none is lost. */
    STALL(Fault.DELAY);

    private final Fault fault;

    Silence(Fault fault) {
        this.fault = fault;
    }

    /** Returns those that need no other fault. */
    public static List<Silence> among(Set<Fault> faults) {
        List<Silence> possible = new ArrayList<>(List.of(values()));
        possible.removeIf(silence -> !faults.contains(silence.fault));
        return possible;
    }

    /** Carries out the step {@code outage}. */
    public static void takeOutage(Simulator simulator, Action action) {
        if (simulator.network.isImpaired() || !simulator.begin(action, Fault.DROP)) {
            return;
        }
        long end = simulator.now() + action.at(1);
        simulator.network.partition(Ranks.of(action.at(0)));
        simulator.settle();
        while (simulator.now() < end) {
            simulator.advanceTo(Math.min(end, simulator.next(true)), true);
        }
        var unused = simulator.strike(Fault.DROP); // The node has been silenced until now.
        simulator.network.heal();
    }

    void impose(Moves moves, int node, int millis) {
        begin(moves, node);
        last(moves, node, millis);
        end(moves, node);
    }

    void begin(Moves moves, int node) {
        switch (this) {
            case PARTITION -> moves.take(Verb.PARTITION, node);
            case FREEZE -> moves.take(Verb.FREEZE, node);
            case DEAF, MUTE -> {
                for (int peer = 0; peer < moves.nodes(); peer++) {
                    if (peer != node) {
                        moves.take(Verb.CUT, this == DEAF ? peer : node, this == DEAF ? node : peer);
                    }
                }
            }
            case DROP, STALL -> {}
        }
    }

    void last(Moves moves, int node, int millis) {
        if (this == DROP) {
            moves.take(Verb.OUTAGE, node, millis);
        } else {
            moves.take(this == STALL ? Verb.STALL : Verb.WAIT, millis);
        }
    }

    void end(Moves moves, int node) {
        if (this == FREEZE) {
            moves.take(Verb.THAW, node);
        } else if (moves.network.isImpaired()) {
            moves.take(Verb.HEAL);
        }
    }
}
