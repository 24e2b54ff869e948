package io.espalier.node.net;

import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.machine.Message;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Envelope;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.core.term.Application;
import io.espalier.core.term.HandoverMessage;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Messages for a peer that is unreachable or reads slowly, first in, first out. A message takes the place of one that it
 * makes unnecessary. Those with data are never dropped, because the protocols' windows bound them. Of the small ones,
 * the oldest goes past {@link #CAPACITY}. Not thread-safe.
 */
public final class Outbox {
    public static final int CAPACITY = 1024;

    private final Map<Topic, Envelope> held = new LinkedHashMap<>();
    private final Set<Topic> small = new LinkedHashSet<>();

    /** The only message, which mostly leaves before another comes, and so needs no topic. */
    private @Nullable Envelope only;

    /** How many messages with data have joined the end of the queue. */
    private long dataCount;

    /**
     * Of two messages on one topic, the later makes the earlier unnecessary.
     *
     * @param stream the group, or the two ends of a routed message
     * @param place what else keeps two such messages apart
     */
    private record Topic(Class<?> kind, Object stream, long number, long place) {
        // Written out for the same reason as an endpoint's.

        @Override
        @SuppressWarnings("lock") // Immutable, so no lock guards it.
        public boolean equals(@GuardSatisfied Topic this, @GuardSatisfied @Nullable Object other) {
            return other instanceof Topic topic
                    && kind == topic.kind
                    && number == topic.number
                    && place == topic.place
                    && stream.equals(topic.stream);
        }

        @Override
        @SuppressWarnings("lock") // Likewise.
        public int hashCode(@GuardSatisfied Topic this) {
            return 31 * (31 * (kind.hashCode() + stream.hashCode()) + (int) number) + (int) place;
        }
    }

    public Outbox() {}

    public void add(Envelope envelope) {
        Envelope first = only;
        if (first == null && held.isEmpty()) {
            only = envelope;
            return;
        } else if (first != null) {
            only = null;
            hold(first);
        }
        hold(envelope);
    }

    private void hold(Envelope envelope) {
        Topic topic = topicOf(envelope);
        if (held.put(topic, envelope) != null) {
            return;
        }
        if (hasData(envelope.message())) {
            dataCount++;
        } else if (small.add(topic) && small.size() > CAPACITY) {
            remove(small.iterator().next());
        }
    }

    /** Removes and returns the oldest message, if there is one. */
    public @Nullable Envelope poll() {
        Envelope first = only;
        only = null;
        return held.isEmpty() ? first : remove(held.keySet().iterator().next());
    }

    public int size() {
        return only == null ? held.size() : 1;
    }

    public boolean isEmpty() {
        return size() == 0;
    }

    public void clear() {
        only = null;
        held.clear();
        small.clear();
    }

    private @Nullable Envelope remove(Topic topic) {
        small.remove(topic);
        return held.remove(topic);
    }

    private Topic topicOf(Envelope envelope) {
        Message message = envelope.message();
        Class<?> kind = message.getClass();
        Object stream =
                message instanceof RoutedMessage routed ? List.of(routed.source(), routed.target()) : envelope.group();
        if (message instanceof FenceMessage && hasData(message)) {
            // A fence keeps the data of one round only.
            return new Topic(kind, stream, 0, 1);
        } else if (message instanceof RoutedMessage.Receipt || message instanceof BroadcastMessage.Ack) {
            // Answers are cumulative, so the latest stands for all.
            return new Topic(kind, stream, 0, 0);
        } else if (message instanceof Application application) {
            return new Topic(kind, application.card(), 0, 0);
        } else if (message instanceof MembershipMessage.Suspicion suspicion) {
            // An empty one is a question, and does not stand for one that names nodes.
            return new Topic(kind, stream, 0, suspicion.nodes().isEmpty() ? 1 : 0);
        }
        // In the place of an earlier one, it would get ahead of the data since, which would then pass for lost.
        return new Topic(kind, stream, message.round(), followsData(message) ? dataCount : 0);
    }

    private static boolean hasData(Message message) {
        return message instanceof FenceMessage.Contribution
                || (message instanceof FenceMessage.Decision decision && decision.withData())
                || message instanceof RoutedMessage.Letter
                || message instanceof BroadcastMessage.Cast
                || message instanceof HandoverMessage.Missed
                || message instanceof HandoverMessage.News
                || message instanceof HandoverMessage.Table;
    }

    private static boolean followsData(Message message) {
        return message instanceof FlowMessage.Mark
                || message instanceof RoutedMessage.Probe
                || message instanceof BroadcastMessage.Query
                || message instanceof HandoverMessage.Standing;
    }
}
