package io.espalier.node.transport;

import io.espalier.core.daemon.Envelope;
import io.espalier.core.fence.FenceMessage;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Messages for a peer that is unreachable or reads slowly. A retransmission takes the place of the original, and past
 * {@link #CAPACITY} the oldest goes, so a stalled peer costs bounded memory. Not thread-safe.
 */
public final class Outbox {
    static final int CAPACITY = 256;

    private final Map<Topic, Envelope> held = new LinkedHashMap<>();

    /** Of two messages on one topic, the later makes the earlier unnecessary. */
    public record Topic(Class<?> kind, long group, long round, boolean withData) {
        public static Topic of(Envelope envelope) {
            Object message = envelope.message();
            return new Topic(
                    message.getClass(),
                    envelope.group(),
                    message instanceof FenceMessage fence ? fence.round() : 0,
                    message instanceof FenceMessage.Contribution
                            || (message instanceof FenceMessage.Decision decision && decision.withData()));
        }
    }

    public Outbox() {}

    public void add(Envelope envelope) {
        held.put(Topic.of(envelope), envelope);
        if (held.size() > CAPACITY) {
            poll();
        }
    }

    /** Removes and returns the oldest message, if there is one. */
    public @Nullable Envelope poll() {
        Iterator<Envelope> oldest = held.values().iterator();
        if (!oldest.hasNext()) {
            return null;
        }
        Envelope envelope = oldest.next();
        oldest.remove();
        return envelope;
    }

    public boolean isEmpty() {
        return held.isEmpty();
    }

    public void clear() {
        held.clear();
    }
}
