package io.espalier.core.node;

import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.codec.Decoder;
import io.espalier.core.codec.Encoder;
import io.espalier.core.fence.LocalFence;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Parcel.Purpose;
import io.espalier.core.machine.Payload;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.ReliableChannel;
import io.espalier.core.term.Regrouping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the parcels that the channel and the broadcast deliver. A request other than a plain message goes to the root
 * by channel; the root broadcasts it, and answers by channel. The inputs that a method returns are to be given at once.
 */
final class ControlPlane {
    private final Address self;
    private final Protocols protocols;
    private final GroupTable groups;
    private final Fences fences;
    private final List<ProtocolEvent> events;

    /** The root's answers that have overtaken the broadcast of which they speak. */
    private final List<ProtocolEvent.Done> early = new ArrayList<>();

    /** At the root: the groups that have been sealed, and are not released yet. */
    private final Set<Long> sealed = new HashSet<>();

    private final Regrouping regrouping = new Regrouping();

    /** At the root: each node's call of regroup that no view has answered. */
    private final Map<Integer, Parcel> regroups = new HashMap<>();

    /** It lasts for one term. */
    ControlPlane(Address self, Protocols protocols) {
        this.self = self;
        this.protocols = protocols;
        this.groups = protocols.groups;
        this.fences = protocols.fences;
        this.events = protocols.events;
    }

    static Payload boundsData(Request.Regroup request) {
        return Payload.wrap(
                new Encoder().number(request.min()).number(request.max()).toArray());
    }

    private static Payload textData(String text) {
        return Payload.wrap(new Encoder().text(text).toArray());
    }

    private long delivered() {
        return protocols.broadcast().delivered();
    }

    static Payload numberData(long number) {
        return Payload.wrap(new Encoder().number(number).toArray());
    }

    private static long numberIn(Parcel parcel) {
        return new Decoder(parcel.data().view()).number();
    }

    // At any node

    List<Input> onLetter(Address source, Parcel parcel) {
        if (parcel.purpose() == Purpose.MESSAGE) {
            arrive(source, parcel.rank(), parcel);
        } else if (source.family() != self.family() || parcel.rank() < protocols.term()) {
            return List.of(); // A request of an earlier term is made again, unless it has been carried out.
        } else if (parcel.purpose() == Purpose.DONE) {
            early.add(new ProtocolEvent.Done(parcel.ticket(), numberIn(parcel)));
            reportDone();
        } else if (parcel.purpose() == Purpose.REFUSED) {
            events.add(new ProtocolEvent.Failed(
                    parcel.ticket(), true, new Decoder(parcel.data().view()).text()));
        } else if (self.node() == protocols.layout().root()) {
            return parcel.purpose() == Purpose.REGROUP ? onRegroup(parcel) : consider(parcel);
        }
        return List.of();
    }

    /** Other requests end with the root's answer. At this node's own end, {@link NodeCore} fails all alike. */
    void onSettled(ReliableChannel.Settle settle) {
        Address target = settle.target();
        if (settle.parcel().purpose() != Purpose.MESSAGE) {
            return;
        }
        if (settle.outcome() == ReliableChannel.DeliveryStatus.DELIVERED) {
            events.add(new ProtocolEvent.Done(settle.parcel().ticket(), 0));
        } else if (settle.outcome() == ReliableChannel.DeliveryStatus.UNREACHABLE) {
            String why = target.family() == self.family()
                    ? "node " + target.node() + " is lost"
                    : "the heads have no route to " + target.name();
            events.add(new ProtocolEvent.Failed(settle.parcel().ticket(), false, why));
        }
    }

    /** Returns whether this is a seal that names news which this node still awaits. */
    boolean isPremature(Parcel broadcastParcel) {
        if (broadcastParcel.purpose() != Purpose.SEAL) {
            return false;
        }
        Decoder seal = new Decoder(broadcastParcel.data().view());
        return fences.awaits(seal.number(), seal.number());
    }

    void open(GroupInfo group) {
        fences.open(group, protocols.lost());
        events.add(new ProtocolEvent.Opened(group));
    }

    void obey(long number, Parcel parcel) {
        if (parcel.purpose() == Purpose.OPEN) {
            open(groups.add(number, parcel.job(), parcel.data()));
        } else if (parcel.purpose() == Purpose.RELEASE) {
            groups.remove(numberIn(parcel));
            fences.release(numberIn(parcel));
            sealed.remove(numberIn(parcel));
        } else if (parcel.purpose() == Purpose.VIEW) {
            open(groups.addView(number, parcel.data()));
        } else if (parcel.purpose() == Purpose.GROW) {
            events.add(0, new ProtocolEvent.Contacts(groups.grow(parcel.data())));
            events.add(new ProtocolEvent.Grew(groups.nodeMap()));
        } else if (parcel.purpose() == Purpose.BROADCAST) {
            Ranks local = parcel.job() == ProcessName.DAEMONS
                    ? Ranks.of(self.node())
                    : groups.job(parcel.job()).roster().membersOn(self.node());
            for (int rank : local) {
                arrive(new Address(self.family(), parcel.origin()), rank, parcel);
            }
        }
        reportDone();
    }

    private void arrive(Address source, int rank, Parcel parcel) {
        ProcessName target = ProcessName.of(self.family(), parcel.job(), rank);
        boolean isBroadcast = parcel.purpose() == Purpose.BROADCAST;
        events.add(new ProtocolEvent.Arrived(source.name(), target, parcel.tag(), parcel.data(), isBroadcast));
    }

    /** A request is done only when its origin has seen the effect. */
    private void reportDone() {
        for (Iterator<ProtocolEvent.Done> answers = early.iterator(); answers.hasNext(); ) {
            ProtocolEvent.Done done = answers.next();
            if (done.number() <= delivered()) {
                events.add(done);
                answers.remove();
            }
        }
    }

    // At the root

    List<Input> onSettled(long number, Parcel request) {
        return switch (request.purpose()) {
            case SEAL -> consider(request.as(Purpose.RELEASE, numberData(numberIn(request))));
            case OPEN -> List.of();
            // Only now, because a root that is cut off may have made a view that its successor never hears of.
            case VIEW ->
                ViewEntry.decode(request.data()).seats().stream()
                        .<Input>map(seat -> answer(own(seat.node(), seat.ticket()), Purpose.DONE, numberData(number)))
                        .toList();
            case RELEASE ->
                Stream.concat(confirm(request, number).stream(), survey().stream())
                        .toList();
            default -> confirm(request, number);
        };
    }

    private List<Input> confirm(Parcel request, long number) {
        return request.ticket() == Protocols.NO_TICKET
                ? List.of()
                : List.of(answer(request, Purpose.DONE, numberData(number)));
    }

    private List<Input> consider(Parcel request) {
        try {
            Optional<Long> earlier = alreadyMetBy(request);
            if (earlier.isPresent()) {
                return List.of(answer(request, Purpose.DONE, numberData(earlier.get())));
            }
        } catch (IllegalArgumentException e) {
            return List.of(answer(request, Purpose.REFUSED, textData(String.valueOf(e.getMessage()))));
        }
        Input publish = new Broadcast.Publish(
                new Entry(Ranks.of(), request.purpose() == Purpose.SEAL ? seal(request) : request));
        // A group is of use at once: the buffer holds what overtakes its opening. Other requests wait to be settled.
        return request.purpose() == Purpose.OPEN
                ? List.of(publish, answer(request, Purpose.DONE, numberData(delivered() + 1)))
                : List.of(publish);
    }

    /** Returns a broadcast by which the request has been met, so that every member may ask. Throws to refuse it. */
    private Optional<Long> alreadyMetBy(Parcel request) {
        Purpose purpose = request.purpose();
        if (purpose == Purpose.OPEN) {
            return groups.existing(request).map(GroupInfo::id);
        } else if (purpose == Purpose.SEAL || purpose == Purpose.RELEASE) {
            return groups.group(numberIn(request)).isPresent() ? Optional.empty() : Optional.of(delivered());
        } else if (request.job() != ProcessName.DAEMONS) {
            groups.job(request.job());
        }
        return Optional.empty();
    }

    /** Only the first seal names a round. The release need not wait for later ones, so their news could be gone. */
    private Parcel seal(Parcel request) {
        long group = numberIn(request);
        long decided =
                sealed.add(group) ? fences.of(group).map(LocalFence::decided).orElse(0L) : 0;
        return request.as(
                Purpose.SEAL,
                Payload.wrap(new Encoder().number(group).number(decided).toArray()));
    }

    private List<Input> onRegroup(Parcel request) {
        Decoder bounds = new Decoder(request.data().view());
        var unused = regrouping.react(
                new Regrouping.Call(request.origin(), bounds.upTo(Integer.MAX_VALUE), bounds.upTo(Integer.MAX_VALUE)));
        Parcel earlier = regroups.put(request.origin(), request);
        List<Input> inputs = new ArrayList<>(survey());
        if (earlier != null) {
            inputs.add(answer(earlier, Purpose.REFUSED, textData("a later call has taken its place")));
        }
        return inputs;
    }

    /** Follows whatever may make a view possible, or the last one useless. */
    List<Input> survey() {
        Optional<GroupInfo> last = groups.lastView();
        long id = last.map(GroupInfo::id).orElse(Protocols.WORLD);
        if (regroups.isEmpty() || sealed.contains(id)) {
            return List.of();
        }
        Ranks survivors = Ranks.range(0, groups.size()).minus(protocols.lost());
        regroups.keySet().removeIf(node -> !survivors.contains(node));
        for (Effect effect : regrouping.react(new Regrouping.Survey(
                survivors,
                last.map(view -> view.roster().hosts()).orElse(Ranks.of()),
                groups.group(id).isPresent()))) {
            Parcel own = own(self.node(), Protocols.NO_TICKET);
            return consider(
                    effect instanceof Regrouping.Form form
                            ? own.as(Purpose.VIEW, viewOf(form.members()).encode())
                            : own.as(Purpose.SEAL, numberData(id)));
        }
        return List.of();
    }

    private ViewEntry viewOf(Ranks members) {
        List<ViewEntry.Seat> seats = new ArrayList<>();
        for (int node : members) {
            long ticket =
                    Optional.ofNullable(regroups.remove(node)).orElseThrow().ticket();
            seats.add(new ViewEntry.Seat(node, ticket, protocols.nameOf(node)));
        }
        return new ViewEntry(groups.viewCount() + 1, seats);
    }

    /** Returns a parcel of the root's own making, in that node's name. */
    private Parcel own(int origin, long ticket) {
        return new Parcel(Purpose.DONE, origin, ticket, 0, protocols.term(), 0, Payload.EMPTY);
    }

    private Input answer(Parcel request, Purpose purpose, Payload data) {
        return new ReliableChannel.Post(new Address(self.family(), request.origin()), request.as(purpose, data));
    }
}
