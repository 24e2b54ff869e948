package io.espalier.core.node;

import io.espalier.core.Ranks;
import io.espalier.core.codec.Decoder;
import io.espalier.core.codec.Encoder;
import io.espalier.core.machine.Payload;
import java.util.ArrayList;
import java.util.List;

/** The data of the broadcast that makes a view. The seats are in the order of their nodes. */
record ViewEntry(long number, List<Seat> seats) {
    /** One member, with the ticket of the call that the view answers. */
    record Seat(int node, long ticket, String name) {}

    Ranks nodes() {
        return Ranks.of(seats.stream().mapToInt(seat -> seat.node()));
    }

    Payload encode() {
        Encoder out = new Encoder().number(number).number(seats.size());
        seats.forEach(seat -> out.number(seat.node()).number(seat.ticket()).text(seat.name()));
        return Payload.wrap(out.toArray());
    }

    static ViewEntry decode(Payload data) {
        Decoder in = new Decoder(data.view());
        long number = in.number();
        List<Seat> seats = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            seats.add(new Seat(in.upTo(Integer.MAX_VALUE), in.number(), in.text()));
        }
        return new ViewEntry(number, seats);
    }
}
