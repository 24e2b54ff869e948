package io.espalier.kit.replay;

import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.ClosingMessage;
import io.espalier.core.membership.ClosingMessage.Decided;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.kit.Term;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Makes Java's messages, and their parts, from the spec's. */
final class Messages {
    private Messages() {}

    /** Knows the kinds that the {@code ...Solo} models deliver, in which no other machine is there to send them. */
    static Message of(Term message) {
        return switch (message.kind()) {
            case "mark" -> new FlowMessage.Mark(number(message, "round"));
            case "echo" -> new FlowMessage.Echo(number(message, "round"));
            case "closing" -> new ClosingMessage.Notice(rounds(message.get("rounds")));
            case "beat" -> new MembershipMessage.Beat(number(message, "epoch"));
            case "suspicion" ->
                new MembershipMessage.Suspicion(message.get("nodes").ranks());
            case "news" -> TermSubjects.OfPausedFence.news(message);
            case "ready" -> new ClosingMessage.Ready();
            case "letter" ->
                new RoutedMessage.Letter(
                        address(message.get("source")),
                        address(message.get("target")),
                        number(message, "number"),
                        parcel(message.get("parcel")));
            case "receipt" ->
                new RoutedMessage.Receipt(
                        address(message.get("source")),
                        address(message.get("target")),
                        number(message, "number"),
                        number(message, "probed"));
            case "cast" ->
                new BroadcastMessage.Cast(
                        number(message, "number"), message.get("direct").flag(), entry(message.get("entry")));
            case "ack" ->
                new BroadcastMessage.Ack(
                        number(message, "number"), number(message, "delivered"), number(message, "queried"));
            default -> throw new IllegalArgumentException("no such message: " + message);
        };
    }

    static Address address(Term address) {
        return new Address(number(address, "family"), number(address, "node"));
    }

    static Entry entry(Term entry) {
        return new Entry(entry.get("joins").ranks(), parcel(entry.get("parcel")));
    }

    static Parcel parcel(Term parcel) {
        return new Parcel(
                Parcel.Purpose.valueOf(parcel.get("purpose").text().toUpperCase(Locale.ROOT)),
                number(parcel, "origin"),
                number(parcel, "ticket"),
                number(parcel, "job"),
                number(parcel, "rank"),
                number(parcel, "tag"),
                payload(parcel.get("data")));
    }

    static Payload payload(Term payload) {
        String id = payload.get("id").text();
        return Operation.withId(id)
                .<Payload>map(operation ->
                        Payload.wrap(new byte[number(payload, "size")]).reducedBy(operation))
                .orElseGet(() -> Payload.wrap(HexFormat.of().parseHex(id)));
    }

    static List<Decided> rounds(Term rounds) {
        return rounds.elements().stream()
                .<Decided>map(last -> new Decided(number(last, "group"), number(last, "round")))
                .sorted((a, b) -> Long.compare(a.group(), b.group()))
                .toList();
    }

    private static int number(Term term, String field) {
        return term.get(field).number();
    }
}
