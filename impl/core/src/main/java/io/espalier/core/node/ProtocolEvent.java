package io.espalier.core.node;

import io.espalier.core.NodeMap;
import io.espalier.core.ProcessName;
import io.espalier.core.machine.Payload;

/** What the {@link Protocols} report: each {@link Step} of a machine, and what those steps mean to users. */
public sealed interface ProtocolEvent
        permits Step,
                Output.Send,
                Output.RoundEnded,
                ProtocolEvent.Contacts,
                ProtocolEvent.Grew,
                ProtocolEvent.Opened,
                ProtocolEvent.Arrived,
                ProtocolEvent.Done,
                ProtocolEvent.Failed {
    /** Where newcomers listen, in the transport's own format. It must know before this batch's messages go out (B3). */
    record Contacts(Payload addresses) implements ProtocolEvent, Output {}

    /** A launch broadcast has installed this map. */
    record Grew(NodeMap map) implements ProtocolEvent, Output {}

    /** A job was launched, or a group opened. */
    record Opened(GroupInfo group) implements ProtocolEvent {}

    /** A user's message, for this daemon or for one of its processes. */
    record Arrived(ProcessName source, ProcessName target, int tag, Payload data, boolean broadcast)
            implements ProtocolEvent, Output {}

    /** A request was carried out. For a job or group, {@code number} is its id. */
    record Done(long ticket, long number) implements ProtocolEvent {}

    /** A request was refused by the root, or else found no route. */
    record Failed(long ticket, boolean refused, String why) implements ProtocolEvent {}
}
