package io.espalier.core.daemon;

import io.espalier.core.NodeMap;
import io.espalier.core.ProcessName;
import io.espalier.core.machine.Payload;

/** What a {@link Daemon} tells its driver: each {@link Step} of its machines, and what those mean to its users. */
public sealed interface Event
        permits Step, Event.Contacts, Event.Grew, Event.Opened, Event.Arrived, Event.Done, Event.Failed {
    /** Where newcomers listen, in the transport's own format. It must know before this batch's messages go out (B3). */
    record Contacts(Payload addresses) implements Event {}

    /** A launch broadcast has installed this map. */
    record Grew(NodeMap map) implements Event {}

    /** A job was launched, or a group opened. */
    record Opened(Listing listing) implements Event {}

    /** A user's message, for this daemon or for one of its processes. */
    record Arrived(ProcessName source, ProcessName target, int tag, Payload data, boolean broadcast) implements Event {}

    /** A request was carried out. For a job or group, {@code number} is its id. */
    record Done(long ticket, long number) implements Event {}

    /** A request was refused by the root, or else found no route. */
    record Failed(long ticket, boolean refused, String why) implements Event {}
}
