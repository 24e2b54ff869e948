package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.core.daemon.Envelope;
import io.espalier.kit.sim.Action.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The messages in flight, oldest first. A step names one by kind, link, and how many like it are ahead. */
final class Network {
    private static final ClassValue<String> KINDS = new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
            return type.getSimpleName().toLowerCase(Locale.ROOT);
        }
    };

    record Packet(int from, int to, Envelope envelope, String kind, boolean isCopy) {
        static Packet of(int from, int to, Envelope envelope) {
            return new Packet(from, to, envelope, KINDS.get(envelope.message().getClass()), false);
        }

        Packet copy() {
            return new Packet(from, to, envelope, kind, true);
        }

        boolean is(String otherKind, int otherFrom, int otherTo) {
            return from == otherFrom && to == otherTo && (kind.equals(otherKind) || otherKind.equals(Action.ANY));
        }
    }

    final List<Packet> inFlight = new ArrayList<>();

    /** One side of the partition, or nobody. */
    Ranks side = Ranks.of();

    boolean isCut(Packet packet) {
        return side.contains(packet.from()) != side.contains(packet.to());
    }

    /** Returns the index of the message that the step names, or -1. */
    int find(Action action) {
        int from = action.at(0);
        int to = action.at(1);
        int ahead = action.at(2);
        for (int index = 0; index < inFlight.size(); index++) {
            if (inFlight.get(index).is(action.kind(), from, to) && ahead-- == 0) {
                return index;
            }
        }
        return -1;
    }

    /** The reverse of {@link #find}. */
    Action name(Verb verb, int index) {
        Packet packet = inFlight.get(index);
        int ahead = 0;
        for (int earlier = 0; earlier < index; earlier++) {
            ahead += inFlight.get(earlier).is(packet.kind(), packet.from(), packet.to()) ? 1 : 0;
        }
        return new Action(verb, packet.kind(), List.of(packet.from(), packet.to(), ahead));
    }
}
