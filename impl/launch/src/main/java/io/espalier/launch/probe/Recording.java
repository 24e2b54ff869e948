package io.espalier.launch.probe;

import io.espalier.launch.probe.ProbePlan.Fence;
import java.util.List;
import java.util.Optional;

/**
 * What the probe saw of a launcher. It is not judged here.
 *
 * @param events in the order of their times
 * @param notes what a reader of the verdict should know, and a history cannot say
 * @param problem why the run was cut short, unless that was a fence's own doing
 */
public record Recording(
        int ranks,
        int hosts,
        String protocol,
        ProbePlan plan,
        List<Event> events,
        List<String> notes,
        Optional<String> problem) {

    /** The events of a history that a probe can see, under their names there. */
    public enum EventType {
        ENTER,
        COMPLETED,
        ABORTED,
        UNKNOWN,
        TIMEOUT,
        /** The rank ended, or was ended, in a call that is not to blame for it. */
        CRASH
    }

    /**
     * One step of one rank's call.
     *
     * @param nanos by the probe's clock: before the rank may call, or after its word of the outcome has arrived
     * @param data the rank's own value for an enter, and each member's for a completion; empty if there is none
     */
    public record Event(int rank, EventType type, Fence fence, long nanos, List<String> data) {}
}
