package io.espalier.launch.probe;

import io.espalier.core.Ranks;
import java.util.List;

/** What the probe and one of its ranks tell each other. */
public sealed interface ProbeMessage {
    /** The rank has reached its launcher, which told it this. */
    record Joined(int rank, int size, String host, String protocol, boolean hasFenceOptions) implements ProbeMessage {}

    /**
     * The rank is to put a value, call a fence, and get the members' values.
     *
     * @param id differs for each fence of a run
     * @param bytes the length of each value, or 0 for a bare barrier
     * @param timeoutSeconds 0 for none
     */
    record Enter(int id, Ranks members, int bytes, int timeoutSeconds) implements ProbeMessage {}

    /** The rank has put its value, and calls the fence now. */
    record Calling() implements ProbeMessage {}

    /** The fence has returned. This does not wait for the values, since a slow get would hide an early exit. */
    record Returned(boolean failed, String error) implements ProbeMessage {}

    /** The {@linkplain Payloads#summary summary} of each member's value, after a fence with data has succeeded. */
    record Fetched(List<String> data) implements ProbeMessage {}

    /** The rank sends this back, even while it is in a fence. */
    record Ping() implements ProbeMessage {}

    /** The rank is to finalize and exit. */
    record Finish() implements ProbeMessage {}

    /** The rank cannot go on. */
    record Failed(String why) implements ProbeMessage {}
}
