package io.espalier.core.term;

import io.espalier.core.broadcast.Entry;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.core.machine.StoredName;
import java.util.Collections;
import java.util.List;

/** The messages by which a new term's members come to know the same. */
public sealed interface HandoverMessage extends Message {
    /**
     * How far one group's fence is at a node.
     *
     * @param entered the last round that all of the node's members have entered
     */
    record Position(long group, long decided, long entered) {}

    /**
     * How far the sender is. It also follows whatever the sender supplies.
     *
     * @param delivered its last broadcast, or {@link #NEWCOMER}
     * @param fences those in which it has a member, or at the root all, in the order of their groups
     */
    @StoredName("standing")
    record Standing(long delivered, List<Position> fences) implements HandoverMessage {
        /** The node has yet to be given the table of groups. */
        public static final long NEWCOMER = -1;

        /** Returns the group's position, or one of zeros. */
        public Position of(long group) {
            int index = indexOf(group);
            return index < 0 ? new Position(group, 0, 0) : fences.get(index);
        }

        public boolean has(long group) {
            return indexOf(group) >= 0;
        }

        private int indexOf(long group) {
            return Collections.binarySearch(
                    fences, new Position(group, 0, 0), (one, other) -> Long.compare(one.group(), other.group()));
        }

        boolean isAheadOf(Standing other) {
            return delivered > other.delivered
                    || (fences.size() < other.fences.size() ? fences : other.fences)
                            .stream()
                                    .map(position -> position.group())
                                    .anyMatch(group -> other.has(group)
                                            && of(group).decided()
                                                    > other.of(group).decided());
        }
    }

    /** Every member knows what the root does, and the protocols go on. */
    @StoredName("resume")
    record Resume() implements HandoverMessage {}

    /** A broadcast that the receiver lacks. */
    @StoredName("missed")
    record Missed(long number, Entry entry) implements HandoverMessage {
        @Override
        public long round() {
            return number;
        }
    }

    /**
     * A group's last decision, which the receiver lacks.
     *
     * @param isDoubtful the rounds between the last completed one and this one may have ended either way
     */
    @StoredName("news")
    record News(boolean isDoubtful, FenceMessage.Decision decision) implements HandoverMessage {
        @Override
        public long round() {
            return decision.round();
        }
    }

    /** For a newcomer: the open groups and the last view, as of that broadcast. */
    @StoredName("table")
    record Table(long delivered, Payload groups) implements HandoverMessage {
        @Override
        public long round() {
            return delivered;
        }
    }

    /** Every member has the broadcasts up to this one, so no handover will need them. */
    @StoredName("stable")
    record Stable(long number) implements HandoverMessage {
        @Override
        public long round() {
            return number;
        }
    }
}
