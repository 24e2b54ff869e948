package io.espalier.kit.sim;

import io.espalier.kit.sim.Network.Packet;
import java.util.List;

/** Carries out the step {@code rounds}, which keeps the schedule of a long run short. */
public final class Rounds {
    /** Room for the name of any payload, so that messages have one size in all rounds. */
    private static final int PAYLOAD_BYTES = 16;

    private Rounds() {}

    /** Has group 0 run rounds up to the step's, or up to one that does not end without time passing. */
    public static void take(Simulator simulator, Action action, Runnable afterRound) {
        Cluster cluster = simulator.cluster();
        List<Caller> members = cluster.calls().members(0);
        if (lowestRound(members) >= action.at(0)
                || !members.stream().allMatch(caller -> cluster.mayEnter(caller))
                || !simulator.begin(action)) {
            return;
        }
        // A copy that outlasts a wrap of the round's number looks new again.
        List<Packet> held =
                simulator.network.removeFrom(0, packet -> packet.isCopy() && simulator.strike(Fault.REORDER));
        for (long round = lowestRound(members) + 1; round <= action.at(0); round++) {
            for (int index = 0; index < members.size(); index++) {
                Caller caller = members.get((int) ((round + index) % members.size()));
                if (caller.round < round && !caller.waiting && cluster.mayEnter(caller)) {
                    cluster.enter(caller, PAYLOAD_BYTES, simulator.timeout());
                }
            }
            simulator.settle();
            if (lowestRound(members) < round) {
                break;
            }
            afterRound.run();
        }
        for (int index = 0; index < held.size(); index++) {
            simulator.network.insert(index, held.get(index));
        }
    }

    /** Returns the last round that has ended for all. */
    static long lowestRound(List<Caller> members) {
        long lowest = Long.MAX_VALUE;
        for (Caller caller : members) {
            lowest = Math.min(lowest, caller.round - (caller.waiting ? 1 : 0));
        }
        return lowest;
    }
}
