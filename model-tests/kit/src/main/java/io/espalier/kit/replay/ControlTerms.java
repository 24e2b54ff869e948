package io.espalier.kit.replay;

import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.codec.Decoder;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Parcel;
import io.espalier.core.routing.RoutedMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Restates the parcels that Java carries as bytes in the records of {@code ControlNode}. */
final class ControlTerms {
    /** A row of the table. */
    record Row(long id, String name, Ranks members) {}

    private record About(String name, Ranks members, long number, List<Row> table) {
        About(long number, List<Row> table) {
            this("", Ranks.of(), number, table);
        }
    }

    private record Request(Parcel.Purpose purpose, int origin, long ticket, About about, Object data) {}

    private record Letter(String kind, long number, Request parcel) {}

    private record Entry(Ranks joins, Request parcel) {}

    private record Cast(String kind, long number, boolean direct, Entry entry) {}

    private ControlTerms() {}

    static Object of(Message message) {
        if (message instanceof RoutedMessage.Letter letter) {
            return new Letter("letter", letter.number(), of(letter.parcel()));
        } else if (message instanceof BroadcastMessage.Cast cast) {
            Entry entry = new Entry(cast.entry().joins(), of(cast.entry().parcel()));
            return new Cast("cast", cast.number(), cast.direct(), entry);
        }
        return message;
    }

    private static Request of(Parcel parcel) {
        Decoder data = new Decoder(parcel.data().view());
        About about = switch (parcel.purpose()) {
            case REGROUP, VIEW -> throw new IllegalArgumentException("ControlNode has no views");
            case OPEN -> {
                Row group = opening(0, data);
                yield new About(group.name(), group.members(), 0, List.of());
            }
            case GROW -> growth(data);
            case SEAL, RELEASE, DONE -> new About(data.number(), List.of());
            case REFUSED, MESSAGE, BROADCAST -> new About(0, List.of());
        };
        return new Request(parcel.purpose(), parcel.origin(), parcel.ticket(), about, Map.of("size", 0));
    }

    private static Row opening(long id, Decoder data) {
        String name = data.text();
        return new Row(id, name, Ranks.of(data.column(data.upTo(ProcessMap.MOST_RANKS), 0, NodeMap.MOST_NODES)));
    }

    private static About growth(Decoder data) {
        NodeMap map = NodeMap.decode(data.block());
        var unusedContacts = data.block();
        List<Row> table = new ArrayList<>();
        for (int left = data.count(); left > 0; left--) {
            long id = data.number();
            var unusedJob = data.number();
            table.add(opening(id, new Decoder(ByteBuffer.wrap(data.block()))));
        }
        return new About(map.size(), table);
    }
}
