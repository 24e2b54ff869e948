package io.espalier.core.node;

import io.espalier.core.Member;
import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Outcome;
import io.espalier.core.machine.Payload;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.checkerframework.checker.nullness.qual.Nullable;

/** What a {@link NodeCore} has its runtime do. The runtime does them in order, and decides nothing. */
public sealed interface Output
        permits Step,
                ProtocolEvent.Contacts,
                ProtocolEvent.Grew,
                ProtocolEvent.Arrived,
                Output.Send,
                Output.SetTimer,
                Output.CancelTimer,
                Output.CallEnded,
                Output.RoundEnded,
                Output.Answer,
                Output.Lost,
                Output.Joined,
                Output.Peers,
                Output.ResetLink,
                Output.Log,
                Output.CloseNetwork {

    /** One message for several peers. */
    record Send(List<Integer> peers, Envelope envelope) implements Output, ProtocolEvent {}

    /** Replaces the timer, if it is set already. */
    record SetTimer(Timer timer, long nanos) implements Output {}

    record CancelTimer(Timer timer) implements Output {}

    /**
     * The end of a fence call.
     *
     * @param whyUnknown is empty unless the outcome is unknown
     * @param timer is left running until the user has been told, so that no other callback can make the call late (F4).
     *     It is null if the call's time is up already.
     */
    record CallEnded(
            CallId call,
            Outcome outcome,
            String whyUnknown,
            @Nullable Timer timer) implements Output {}

    /** This node has learnt how a round ended. {@code last} is the member at or below it whose entry came last. */
    record RoundEnded(GroupInfo group, long round, AbortReason verdict, int last) implements Output, ProtocolEvent {}

    /** The end of a request. */
    sealed interface Answer extends Output {
        long ticket();

        /** As in {@link CallEnded}. */
        default @Nullable Timer timer() {
            return Timer.request(ticket());
        }
    }

    /** {@code group} is the job or group that the answer names, if it is still open. */
    record Confirmed(long ticket, Optional<GroupInfo> group) implements Answer {}

    /** The answer to a {@link Request.Recall}. */
    record Recalled(long ticket, Outcome outcome, String whyUnknown) implements Answer {}

    record NotConfirmed(long ticket, Reason reason, String why) implements Answer {
        @Override
        public @Nullable Timer timer() {
            return reason == Reason.TIMEOUT ? null : Timer.request(ticket);
        }
    }

    /** Why a request was not confirmed. */
    enum Reason {
        NO_ROUTE,
        REFUSED,
        TIMEOUT,
        ENDED
    }

    /** The user is to hear of these losses, and has heard of none of them. */
    record Lost(Ranks nodes) implements Output {}

    /** The user is to hear of these joins. */
    record Joined(List<Member> members) implements Output {}

    /** The transport is to learn where the joiners listen, and may forget every peer that is not {@code kept}. */
    record Peers(Map<Integer, Payload> contacts, Ranks kept) implements Output {}

    /** Drop the connections to a peer that has gone quiet, in case they are what died. */
    record ResetLink(int peer) implements Output {}

    record Log(Level level, String message) implements Output {}

    /** How much a line of the log matters. */
    enum Level {
        DEBUG,
        INFO,
        WARNING
    }

    /** Nothing more will be sent or is awaited. Peers may still read what has been sent. */
    record CloseNetwork() implements Output {}
}
