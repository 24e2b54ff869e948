package io.espalier.core.node;

import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.flow.RepeatFilter;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Message;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.core.term.HandoverMessage;
import java.util.ArrayList;
import java.util.List;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Puts the machines' messages into envelopes, a round's data through its {@link RepeatFilter}, and counts the bytes. */
final class Sender {
    private final Protocols protocols;
    private final List<Output> outputs;

    /** The latest output, to which the same message's further peers are added. */
    private Output.@Nullable Send batch;

    private long batchBytes;
    private long bytesSent;
    private long repeats;

    Sender(Protocols protocols, List<Output> outputs) {
        this.protocols = protocols;
        this.outputs = outputs;
    }

    long bytesSent() {
        return bytesSent;
    }

    long repeats() {
        return repeats;
    }

    /** Follows the sends of one step. */
    void endBatch() {
        batch = null;
    }

    void send(long group, int to, Message message) {
        long round = roundOfData(message);
        RepeatFilter filter = round == 0 ? null : protocols.fences().filterOf(group);
        if (filter != null) {
            boolean isRepeat = filter.hasSent(to, round);
            if (filter.react(new RepeatFilter.Offer(to, round)).get(0) instanceof Effect.Send instead) {
                add(group, to, instead.message());
                return;
            }
            repeats += isRepeat ? 1 : 0;
        }
        add(group, to, message);
    }

    @SuppressWarnings("ReferenceEquality") // Comparing the contents would cost as much as encoding them.
    private void add(long group, int to, Message message) {
        Output.Send current = batch;
        if (current == null || current.envelope().message() != message) {
            int last = message instanceof FenceMessage.Contribution
                    ? protocols.fences().lastOf(group)
                    : 0;
            current = new Output.Send(new ArrayList<>(), new Envelope(group, protocols.epoch(), message, last));
            outputs.add(current);
            batch = current;
            batchBytes = bytesOf(message);
        }
        current.peers().add(to);
        bytesSent += batchBytes;
    }

    /** Returns the round whose payloads a message of the fence has, or 0. */
    private static long roundOfData(Message message) {
        if (message instanceof FenceMessage.Contribution contribution) {
            return contribution.data().isEmpty() ? 0 : contribution.round();
        }
        return message instanceof FenceMessage.Decision decision
                        && !decision.data().isEmpty()
                ? decision.completed()
                : 0;
    }

    /** Returns the bytes of the payloads in a message. */
    static long bytesOf(Message message) {
        if (message instanceof FenceMessage.Contribution contribution) {
            return contribution.data().bytes();
        } else if (message instanceof FenceMessage.Decision decision) {
            return decision.data().bytes();
        } else if (message instanceof RoutedMessage.Letter letter) {
            return letter.parcel().data().size();
        } else if (message instanceof HandoverMessage.Missed missed) {
            return missed.entry().parcel().data().size();
        } else if (message instanceof HandoverMessage.News news) {
            return bytesOf(news.decision());
        }
        return message instanceof BroadcastMessage.Cast cast
                ? cast.entry().parcel().data().size()
                : 0;
    }
}
