package io.espalier.core.daemon;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.MapException;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.codec.Decoder;
import io.espalier.core.codec.Encoder;
import io.espalier.core.daemon.Step.Protocol;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Parcel.Purpose;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Membership;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.membership.MembershipInput;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.Courier;
import io.espalier.core.routing.CourierMessage;
import io.espalier.core.routing.Routing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;

/**
 * All of one node's machines, wired together. Each public input returns what came of it, in order. Not thread-safe.
 *
 * <p>A request other than a plain message goes to the root by courier. The root broadcasts it and answers by courier.
 */
public final class Daemon {
    /** The group in which each of the first nodes is one member. */
    public static final long WORLD = 0;

    /** The most bytes of data in a message or request. */
    public static final int PARCEL_LIMIT = 256 << 20;

    private final int self;
    private final int family;
    private final Membership membership;
    private final Courier courier;
    private final Broadcast broadcast;
    private final Fences fences;
    private final Directory directory;

    private final List<Event> events = new ArrayList<>();

    /** What the courier sends to its own daemon. */
    private final Queue<Message> loopback = new ArrayDeque<>();

    /** The root's answers that have overtaken the broadcast of which they speak. */
    private final List<Event.Done> early = new ArrayList<>();

    /** {@code routes} holds the foreign families to whose heads this node has a link. */
    public Daemon(int self, Setup setup, Ranks routes) {
        Layout layout = setup.layout();
        Routing routing = setup.routing();
        this.self = self;
        this.family = setup.family();
        this.membership = new Membership(self, setup.size(), layout);
        this.courier = new Courier(new Address(setup.family(), self), routes, layout, routing, setup.window());
        this.broadcast = new Broadcast(self, setup.size(), layout, routing.has(Routing.Option.OFF), setup.window());
        this.fences = new Fences(self, setup, events);
        this.directory = new Directory(setup);
    }

    // These are for questions only.

    public Membership membership() {
        return membership;
    }

    public Broadcast broadcast() {
        return broadcast;
    }

    public Fences fences() {
        return fences;
    }

    public Directory directory() {
        return directory;
    }

    // Inputs

    /** A foreign head, whose peer number is negative, has a say only in routed messages. */
    public List<Event> receive(int from, Envelope envelope) {
        Message message = envelope.message();
        Input input = new Input.Receive(from, message);
        if (message instanceof CourierMessage) {
            toCourier(input);
        } else if (from < 0) {
            return List.of();
        } else if (message instanceof FenceMessage fence) {
            fences.receive(from, envelope.group(), fence);
        } else if (message instanceof BroadcastMessage) {
            toBroadcast(input);
        } else {
            toMembership(input);
        }
        return finish();
    }

    public List<Event> tick() {
        toMembership(new Input.Tick());
        toCourier(new Input.Tick());
        toBroadcast(new Input.Tick());
        fences.tick();
        return finish();
    }

    public List<Event> toFence(long group, Input input) {
        fences.toFence(group, input);
        return finish();
    }

    public List<Event> suspect(int peer) {
        toMembership(new MembershipInput.Suspect(peer));
        return finish();
    }

    public List<Event> leave() {
        toMembership(new MembershipInput.Leave());
        return finish();
    }

    /** Follows membership's own end, once what is still on its way has arrived. */
    public List<Event> end() {
        toAll(new Input.End());
        return finish();
    }

    /** Only the root may hurry. */
    public List<Event> hurry() {
        toBroadcast(new Broadcast.Hurry());
        return finish();
    }

    /** Throws {@link MapException} if there is no such process, and then nothing has changed. */
    public List<Event> send(long ticket, ProcessName target, int tag, Payload data) {
        boolean foreignDaemon = target.family() != family && target.job() == ProcessName.DAEMONS && target.rank() >= 0;
        Address address = new Address(target.family(), foreignDaemon ? target.rank() : directory.home(target));
        toCourier(new Courier.Post(address, parcel(Purpose.MESSAGE, ticket, target.job(), target.rank(), tag, data)));
        return finish();
    }

    public List<Event> broadcast(long ticket, int job, int tag, Payload data) {
        if (job != ProcessName.DAEMONS) {
            directory.job(job);
        }
        return submit(parcel(Purpose.BROADCAST, ticket, job, 0, tag, data));
    }

    /** Launches a job, or for job 0 opens a group. The data is from the {@link Directory}. */
    public List<Event> open(long ticket, int job, Payload data) {
        return submit(parcel(Purpose.OPEN, ticket, job, 0, 0, data));
    }

    public List<Event> release(long ticket, long group) {
        return submit(parcel(Purpose.RELEASE, ticket, 0, 0, 0, numberData(group)));
    }

    /** Only the root may grow the tree. Throws if it cannot have this map, and then nothing has changed. */
    public List<Event> grow(long ticket, NodeMap map, Payload contacts) {
        Ranks joins = directory.newcomersOf(map);
        Parcel launch = parcel(Purpose.GROW, ticket, 0, 0, 0, directory.growing(map, contacts));
        toMembership(new MembershipInput.Grow(directory.size() + joins.size()));
        toBroadcast(new Broadcast.Publish(new Entry(joins, launch)));
        return finish();
    }

    private Parcel parcel(Purpose purpose, long ticket, int job, int rank, int tag, Payload data) {
        if (data.size() > PARCEL_LIMIT) {
            throw new IllegalArgumentException(data.size() + " bytes are over the limit of " + PARCEL_LIMIT);
        }
        return new Parcel(purpose, self, ticket, job, rank, tag, data);
    }

    private List<Event> submit(Parcel request) {
        toCourier(new Courier.Post(new Address(family, ROOT), request));
        return finish();
    }

    private List<Event> finish() {
        for (Message message = loopback.poll(); message != null; message = loopback.poll()) {
            toCourier(new Input.Receive(self, message));
        }
        List<Event> done = List.copyOf(events);
        events.clear();
        return done;
    }

    // From machine to machine

    private List<Effect> step(Protocol protocol, Machine machine, Input input) {
        List<Effect> effects = machine.react(input);
        events.add(new Step(self, protocol, WORLD, input, effects));
        return effects;
    }

    private void toMembership(Input input) {
        for (Effect effect : step(Protocol.MEMBERSHIP, membership, input)) {
            if (effect instanceof MembershipEffect.Adopt adopt) {
                toAll(new Input.Adopt(adopt.lost()));
            }
        }
    }

    /** The courier goes first, so that the answers which a broadcast gives rise to take the new routes. */
    private void toAll(Input input) {
        toCourier(input);
        toBroadcast(input);
        fences.toAll(input);
    }

    private void toCourier(Input input) {
        for (Effect effect : step(Protocol.COURIER, courier, input)) {
            if (effect instanceof Effect.Send send && send.to() == self) {
                loopback.add(send.message());
            } else if (effect instanceof Courier.Deliver deliver) {
                onLetter(deliver.source(), deliver.parcel());
            } else if (effect instanceof Courier.Settle settle
                    && settle.parcel().purpose() == Purpose.MESSAGE) {
                onFate(settle);
            }
        }
    }

    private void toBroadcast(Input input) {
        for (Effect effect : step(Protocol.BROADCAST, broadcast, input)) {
            if (effect instanceof Broadcast.Deliver deliver) {
                obey(deliver.number(), deliver.entry().parcel());
            } else if (effect instanceof Broadcast.Settle settle
                    && !opens(settle.entry().parcel())) {
                answer(settle.entry().parcel(), Purpose.DONE, numberData(settle.number()));
            }
        }
    }

    // Parcels

    /** At this node's own end, the driver fails all requests alike. */
    private void onFate(Courier.Settle settle) {
        Address target = settle.target();
        if (settle.outcome() == Courier.Fate.DELIVERED) {
            events.add(new Event.Done(settle.parcel().ticket(), 0));
        } else if (settle.outcome() == Courier.Fate.UNREACHABLE) {
            String why = target.family() == family
                    ? "node " + target.node() + " is lost"
                    : "the heads have no route to " + target.name();
            events.add(new Event.Failed(settle.parcel().ticket(), false, why));
        }
    }

    private void onLetter(Address source, Parcel parcel) {
        if (parcel.purpose() == Purpose.MESSAGE) {
            ProcessName target = ProcessName.of(family, parcel.job(), parcel.rank());
            events.add(new Event.Arrived(source.name(), target, parcel.tag(), parcel.data(), false));
        } else if (source.family() != family) {
            return;
        } else if (parcel.purpose() == Purpose.DONE) {
            early.add(new Event.Done(parcel.ticket(), numberIn(parcel)));
            reportDone();
        } else if (parcel.purpose() == Purpose.REFUSED) {
            events.add(new Event.Failed(
                    parcel.ticket(), true, new Decoder(parcel.data().view()).text()));
        } else if (self == ROOT) {
            consider(parcel);
        }
    }

    /** A request is done only when its origin has seen the effect. */
    private void reportDone() {
        early.stream().filter(done -> done.number() <= broadcast.delivered()).forEach(events::add);
        early.removeIf(done -> done.number() <= broadcast.delivered());
    }

    private void consider(Parcel request) {
        Optional<Long> needless;
        try {
            needless = alreadyDoneBy(request);
        } catch (IllegalArgumentException e) {
            String why = String.valueOf(e.getMessage());
            answer(
                    request,
                    Purpose.REFUSED,
                    Payload.wrap(new Encoder().text(why).toArray()));
            return;
        }
        if (needless.isEmpty()) {
            toBroadcast(new Broadcast.Publish(new Entry(Ranks.of(), request)));
        }
        // A group is of use at once: the gate holds what overtakes its opening. Other requests wait to be settled.
        if (needless.isPresent() || opens(request)) {
            answer(request, Purpose.DONE, numberData(needless.orElse(broadcast.delivered())));
        }
    }

    /** Returns a broadcast by which the request has been met, so that every member may ask. Throws to refuse it. */
    private Optional<Long> alreadyDoneBy(Parcel request) {
        if (opens(request)) {
            return directory.existing(request).map(Listing::id);
        } else if (request.purpose() == Purpose.RELEASE
                && directory.listing(numberIn(request)).isEmpty()) {
            return Optional.of(broadcast.delivered());
        } else if (request.purpose() == Purpose.BROADCAST && request.job() != ProcessName.DAEMONS) {
            directory.job(request.job());
        }
        return Optional.empty();
    }

    private void answer(Parcel request, Purpose purpose, Payload data) {
        Parcel answer = parcel(purpose, request.ticket(), 0, 0, 0, data);
        toCourier(new Courier.Post(new Address(family, request.origin()), answer));
    }

    private void obey(long number, Parcel parcel) {
        if (opens(parcel)) {
            Listing listing = directory.add(number, parcel.job(), parcel.data());
            fences.open(listing, membership.lost());
            events.add(new Event.Opened(listing));
        } else if (parcel.purpose() == Purpose.RELEASE) {
            directory.remove(numberIn(parcel));
            fences.release(numberIn(parcel));
        } else if (parcel.purpose() == Purpose.GROW) {
            events.add(0, new Event.Contacts(directory.grow(parcel.data())));
            events.add(new Event.Grew(directory.nodeMap()));
        } else {
            deliverBroadcast(parcel);
        }
        reportDone();
    }

    private void deliverBroadcast(Parcel parcel) {
        ProcessName source = ProcessName.daemon(family, parcel.origin());
        Ranks local = parcel.job() == ProcessName.DAEMONS
                ? Ranks.of(self)
                : directory.job(parcel.job()).roster().membersOn(self);
        for (int rank : local) {
            ProcessName target = ProcessName.of(family, parcel.job(), rank);
            events.add(new Event.Arrived(source, target, parcel.tag(), parcel.data(), true));
        }
    }

    private static boolean opens(Parcel parcel) {
        return parcel.purpose() == Purpose.OPEN;
    }

    private static Payload numberData(long number) {
        return Payload.wrap(new Encoder().number(number).toArray());
    }

    private static long numberIn(Parcel parcel) {
        return new Decoder(parcel.data().view()).number();
    }
}
