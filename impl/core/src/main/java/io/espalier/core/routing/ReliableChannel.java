package io.espalier.core.routing;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.StoredName;
import io.espalier.core.routing.RoutedMessage.Letter;
import io.espalier.core.routing.RoutedMessage.NoRoute;
import io.espalier.core.routing.RoutedMessage.Probe;
import io.espalier.core.routing.RoutedMessage.Receipt;
import io.espalier.core.routing.Routing.Option;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Routed messages at one daemon. Each method is the operator of the same name in the spec's {@code CourierNode}. */
public final class ReliableChannel extends Machine {
    /** The input by which this daemon sends a parcel. */
    @StoredName("post")
    public record Post(Address target, Parcel parcel) implements Input {}

    /** The input by which a head gives up on a foreign family, for good. */
    @StoredName("cut")
    public record Cut(int family) implements Input {}

    /** The input in place of a probe, while the source's next letter waits here for room. It asks for no repeat. */
    @StoredName("stall")
    public record Stall(Address source) implements Input {}

    /** The effect by which a parcel arrives. */
    @StoredName("deliver")
    public record Deliver(Address source, Parcel parcel) implements Effect {}

    /** The effect by which the source learns what became of a parcel. */
    @StoredName("settle")
    public record Settle(Address target, long number, Parcel parcel, DeliveryStatus outcome) implements Effect {}

    /** After any but the first, the parcel may or may not have arrived. */
    public enum DeliveryStatus {
        DELIVERED,
        UNREACHABLE,
        UNKNOWN
    }

    /** The source has been told of every letter up to {@code settled}, and keeps the later ones. */
    private static final class Stream {
        long settled;
        long sent;
        final Map<Long, Parcel> letters = new HashMap<>();

        /** Of the letters after {@code settled}, up to {@code sent}. */
        transient long bytesInFlight;

        Parcel letter(long number) {
            Parcel parcel = letters.get(number);
            if (parcel == null) {
                throw new IllegalStateException("letter " + number + " is not kept");
            }
            return parcel;
        }

        long last() {
            return settled + letters.size();
        }
    }

    private transient Layout layout;
    private final transient Routing routing;
    private final transient int window;
    private final transient int windowBytes;
    private transient long repeats;

    private final Address self;
    private final Map<Address, Stream> outgoing = new LinkedHashMap<>();
    private final Map<Address, Long> delivered = new HashMap<>();
    private final Set<Address> unreachable = new HashSet<>();
    private Ranks routes;
    private Ranks lost = Ranks.of();
    private boolean ended;

    /**
     * At most {@code window} letters to one target await their receipt, and no more go while they hold {@code
     * windowBytes}. Only a head has {@code routes}.
     */
    public ReliableChannel(Address self, Ranks routes, Layout layout, Routing routing, int window, int windowBytes) {
        this.self = self;
        this.routes = routes;
        this.layout = layout;
        this.window = window;
        this.windowBytes = windowBytes;
        // Even with routing off, a lost target is refused, and only heads have links to other families.
        this.routing = routing.has(Option.OFF)
                ? Routing.TREE.with(Option.DIRECT_TO_HEAD, true).withConnectionLimit(Integer.MAX_VALUE)
                : routing;
    }

    /** Routes by a new term's tree. The streams go on, because only their ends keep state. An adoption must follow. */
    public void moveTo(Layout next) {
        layout = next;
    }

    /** Frees what is kept of lost daemons, to which nothing is sent and from which nothing is taken. */
    public void forgetLost() {
        outgoing.keySet().removeIf(target -> lost.contains(target.node()));
        delivered.keySet().removeIf(source -> lost.contains(source.node()));
    }

    /** Returns the number of the last letter that this daemon has taken from the source. */
    public long deliveredFrom(Address source) {
        return delivered.getOrDefault(source, 0L);
    }

    /** Returns how many letters this daemon has found to be missing, and so sends again. */
    public long repeats() {
        return repeats;
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof Post post) {
            Stream stream = outgoing.computeIfAbsent(post.target(), unused -> new Stream());
            stream.letters.put(stream.last() + 1, post.parcel());
            pump(post.target(), stream);
        } else if (ended) {
            return;
        } else if (input instanceof Input.Receive receive && receive.message() instanceof RoutedMessage message) {
            onReceive(message);
        } else if (input instanceof Input.Tick) {
            outgoing.forEach(this::probe);
        } else if (input instanceof Input.Adopt adopt) {
            lost = adopt.lost();
            outgoing.forEach(this::pump);
        } else if (input instanceof Stall stall) {
            post(new Receipt(self, stall.source(), deliveredFrom(stall.source()), 0));
        } else if (input instanceof Cut cut) {
            routes = routes.minus(Ranks.of(cut.family()));
            outgoing.forEach(this::pump);
        } else if (input instanceof Input.End) {
            ended = true;
            outgoing.forEach(this::pump);
        } else {
            throw foreign(input);
        }
    }

    private void onReceive(RoutedMessage message) {
        Address source = message.source();
        Stream stream = outgoing.get(source);
        if (!message.target().equals(self)) {
            relay(message);
        } else if (message instanceof Letter letter) {
            onLetter(letter);
        } else if (message instanceof Probe probe) {
            post(new Receipt(self, source, deliveredFrom(source), probe.number()));
        } else if (stream == null) {
            return;
        } else if (message instanceof Receipt receipt) {
            onReceipt(stream, receipt);
        } else {
            unreachable.add(source);
            pump(source, stream);
        }
    }

    // The source

    private void probe(Address target, Stream stream) {
        if (!stream.letters.isEmpty()) {
            post(new Probe(self, target, stream.sent));
        }
    }

    private void onReceipt(Stream stream, Receipt receipt) {
        settle(receipt.source(), stream, receipt.number(), DeliveryStatus.DELIVERED);
        // The probe came after letters that did not arrive.
        if (receipt.probed() > stream.settled) {
            repeats += stream.sent - stream.settled;
            stream.sent = stream.settled;
            stream.bytesInFlight = 0;
        }
        pump(receipt.source(), stream);
    }

    /** Sends what the window allows, or gives up on all that is left. */
    private void pump(Address target, Stream stream) {
        if (ended) {
            settle(target, stream, stream.last(), DeliveryStatus.UNKNOWN);
        } else if (stream.letters.isEmpty()) {
            return;
        } else if (unreachable.contains(target) || hop(target).isEmpty()) {
            settle(target, stream, stream.last(), DeliveryStatus.UNREACHABLE);
        } else {
            while (stream.sent < Math.min(stream.last(), stream.settled + window)
                    && stream.bytesInFlight < windowBytes) {
                Parcel parcel = stream.letter(++stream.sent);
                stream.bytesInFlight += parcel.data().size();
                post(new Letter(self, target, stream.sent, parcel));
            }
        }
    }

    private void settle(Address target, Stream stream, long upTo, DeliveryStatus outcome) {
        while (stream.settled < Math.min(upTo, stream.last())) {
            long number = stream.settled + 1;
            Parcel parcel = stream.letter(number);
            emit(new Settle(target, number, parcel, outcome));
            stream.bytesInFlight -= number <= stream.sent ? parcel.data().size() : 0;
            stream.letters.remove(number);
            stream.settled = number;
        }
        stream.sent = Math.max(stream.sent, stream.settled);
    }

    // The target, and relays

    private void onLetter(Letter letter) {
        // A lost node may only have been slow. Its word counts for nothing from then on.
        boolean fromLost = letter.source().family() == self.family()
                && lost.contains(letter.source().node());
        if (!fromLost && letter.number() == delivered.getOrDefault(letter.source(), 0L) + 1) {
            delivered.put(letter.source(), letter.number());
            emit(new Deliver(letter.source(), letter.parcel()));
            post(new Receipt(self, letter.source(), letter.number(), 0));
        }
    }

    private void relay(RoutedMessage message) {
        if (!post(message) && (message instanceof Letter || message instanceof Probe)) {
            post(new NoRoute(/* source= */ message.target(), /* target= */ message.source()));
        }
    }

    /** Returns whether there was a route. */
    private boolean post(RoutedMessage message) {
        Optional<Integer> hop = hop(message.target());
        if (hop.isPresent()) {
            send(hop.get(), message);
        }
        return hop.isPresent();
    }

    private Optional<Integer> hop(Address target) {
        return Router.ofDaemon(routing, self.name(), layout, lost, routes)
                .nextHop(target.name())
                .map(hop -> new Address(hop.family(), hop.rank()).asPeerOf(self.family()));
    }
}
