package io.espalier.kit.check;

import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.machine.Message;
import io.espalier.core.node.Output;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.RoutedMessage;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** C1: without loss, each payload crosses each link once. */
public final class TrafficChecker {
    /** {@code stream} is what the numbers count in: a group, or the two ends of a letter. */
    private record Crossing(Address from, int to, String kind, Object stream, long number) {}

    private record Ends(Address source, Address target) {}

    private final BooleanSupplier hasLoss;
    private final Set<Crossing> crossings = new HashSet<>();
    private boolean isOver;

    /** {@code hasLoss} says whether anything so far may have lost a message, or made it seem lost. */
    public TrafficChecker(BooleanSupplier hasLoss) {
        this.hasLoss = hasLoss;
    }

    public void sent(Address from, Output.Send send) {
        Message message = send.envelope().message();
        long group = send.envelope().group();
        if (isOver) {
            return;
        } else if (message instanceof RoutedMessage.Letter letter) {
            cross(from, send, "letter", new Ends(letter.source(), letter.target()), letter.number());
        } else if (message instanceof BroadcastMessage.Cast cast) {
            cross(from, send, "broadcast", group, cast.number());
        } else if (message instanceof FenceMessage.Contribution up && !up.data().isEmpty()) {
            cross(from, send, "its contribution to round", group, up.round());
        } else if (message instanceof FenceMessage.Decision down && !down.data().isEmpty()) {
            cross(from, send, "the result of round", group, down.completed());
        }
    }

    private void cross(Address from, Output.Send send, String kind, Object stream, long number) {
        for (int to : send.peers()) {
            if (!isOver && !crossings.add(new Crossing(from, to, kind, stream, number))) {
                if (!hasLoss.getAsBoolean()) {
                    throw new Violation(
                            "Frugal",
                            from.describeTo(0) + " sent " + kind + " " + number + " to "
                                    + Address.ofPeer(to, from.family()).describeTo(0)
                                    + " again, though nothing was lost");
                }
                isOver = true;
            }
        }
    }
}
