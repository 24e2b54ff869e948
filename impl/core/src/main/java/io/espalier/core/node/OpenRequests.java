package io.espalier.core.node;

import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Parcel.Purpose;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A named node's requests that the root has yet to answer. After a handover every member has the same broadcasts, so each
 * request is either among those and done, or can be made again without being carried out twice. Spec: {@code
 * TakeoverOrder}.
 */
final class OpenRequests {
    private final int self;
    private final Map<Long, Parcel> unseen = new TreeMap<>();

    /** By ticket: the broadcast that has carried the request out. */
    private final Map<Long, Long> seen = new TreeMap<>();

    OpenRequests(int self) {
        this.self = self;
    }

    void add(Parcel request) {
        unseen.put(request.ticket(), request);
    }

    void onDelivered(long number, Parcel entry) {
        if (entry.purpose() == Purpose.VIEW) {
            for (ViewEntry.Seat seat : ViewEntry.decode(entry.data()).seats()) {
                see(seat.node(), seat.ticket(), number);
            }
        } else if (entry.purpose() != Purpose.SEAL) {
            see(entry.origin(), entry.ticket(), number);
        }
    }

    private void see(int origin, long ticket, long number) {
        if (origin == self && unseen.remove(ticket) != null) {
            seen.put(ticket, number);
        }
    }

    void onAnswered(long ticket) {
        unseen.remove(ticket);
        seen.remove(ticket);
    }

    List<ProtocolEvent.Done> done() {
        List<ProtocolEvent.Done> done = new ArrayList<>();
        seen.forEach((ticket, number) -> done.add(new ProtocolEvent.Done(ticket, number)));
        return done;
    }

    /** Returns them in the order in which they were made. */
    List<Parcel> undone() {
        return List.copyOf(unseen.values());
    }
}
