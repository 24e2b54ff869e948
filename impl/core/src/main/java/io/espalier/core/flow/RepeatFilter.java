package io.espalier.core.flow;

import io.espalier.core.flow.FlowMessage.Echo;
import io.espalier.core.flow.FlowMessage.Mark;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps one group's fence from repeating data that is still on its way (C1). Each method is the operator of that name in
 * the spec's {@code RepeatNode}.
 */
public final class RepeatFilter extends Machine {
    /** The input by which the fence would send a round's data. */
    @StoredName("offer")
    public record Offer(int to, long round) implements Input {}

    /** The effect that lets the data go. */
    @StoredName("allow")
    public record Allow() implements Effect {}

    private static final Allow ALLOW = new Allow();

    private record Sent(long round, boolean isEchoed) {}

    private final Map<Integer, Sent> sent = new HashMap<>();

    public RepeatFilter() {}

    /** Returns whether this round's data has gone there before. */
    public boolean hasSent(int to, long round) {
        Sent last = sent.get(to);
        return last != null && last.round() == round;
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof Offer offer) {
            onOffer(offer.to(), offer.round());
        } else if (input instanceof Input.Receive receive && receive.message() instanceof FlowMessage message) {
            onReceive(receive.from(), message);
        } else {
            throw foreign(input);
        }
    }

    private void onOffer(int to, long round) {
        Sent last = sent.get(to);
        if (last != null && last.round() == round && !last.isEchoed()) {
            send(to, new Mark(round));
        } else {
            sent.put(to, new Sent(round, false));
            emit(ALLOW);
        }
    }

    private void onReceive(int from, FlowMessage message) {
        if (message instanceof Mark) {
            send(from, new Echo(message.round()));
        } else if (hasSent(from, message.round())) {
            sent.put(from, new Sent(message.round(), true));
        }
    }
}
