package io.espalier.core.node;

import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import java.util.List;

/** One input to one machine and all its effects: one action of the spec, and one line of a trace. */
public record Step(int node, Protocol protocol, long group, Input input, List<Effect> effects)
        implements ProtocolEvent, Output {
    /** A tick with no effect changes nothing, and an idle node has little else. */
    static boolean isWorthRecording(Input input, List<Effect> effects) {
        return !(effects.isEmpty() && input instanceof Input.Tick);
    }

    /** Which of a node's machines took the step. */
    public enum Protocol {
        MEMBERSHIP,
        COURIER,
        BROADCAST,
        GATE,
        FENCE,
        CONSENSUS,
        MONITOR,
        HANDOVER
    }
}
