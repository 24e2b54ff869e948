package io.espalier.core.node;

import io.espalier.core.Group;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.core.machine.Payload;

/** What a user may ask of a node, besides entering a fence. Each gets one {@link Output.Answer}. */
public sealed interface Request {
    /** Returns the user's bytes, which count against the queue limit. */
    default Payload data() {
        return Payload.EMPTY;
    }

    record Send(ProcessName target, int tag, Payload data) implements Request {}

    record Broadcast(int job, int tag, Payload data) implements Request {}

    record Open(String name, Group members) implements Request {}

    record Launch(int job, ProcessMap map) implements Request {}

    /** Waits to hear of a job that another node launches. */
    record AwaitJob(int job) implements Request {}

    /** Waits for the outcome of a round that a member on this node has entered. */
    record Recall(long group, long round) implements Request {}

    record Release(long group) implements Request {}

    /** Asks for a place in a view of that many members. */
    record Regroup(int min, int max) implements Request {}

    /** {@code contacts} says where the newcomers listen, in the transport's own format. */
    record Grow(NodeMap map, Payload contacts) implements Request {}
}
