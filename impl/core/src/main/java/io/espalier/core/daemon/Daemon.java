package io.espalier.core.daemon;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.MapException;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.broadcast.Entry;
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
import java.util.Queue;

/** All of one node's machines, wired together. Each public input returns what came of it, in order. Not thread-safe. */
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
    private final Clerk clerk;

    private final List<Event> events = new ArrayList<>();

    /** What the courier sends to its own daemon. */
    private final Queue<Message> loopback = new ArrayDeque<>();

    private boolean congested;

    /** {@code routes} holds the foreign families to whose heads this node has a link. */
    public Daemon(int self, Setup setup, Ranks routes) {
        this(self, setup, routes, Integer.MAX_VALUE);
    }

    /** The root refuses to have more than {@code groupLimit} jobs and named groups open. */
    public Daemon(int self, Setup setup, Ranks routes, int groupLimit) {
        Layout layout = setup.layout();
        Routing routing = setup.routing();
        this.self = self;
        this.family = setup.family();
        this.membership = new Membership(self, setup.size(), layout);
        this.courier = new Courier(new Address(setup.family(), self), routes, layout, routing, setup.window());
        this.broadcast = new Broadcast(self, setup.size(), layout, routing.has(Routing.Option.OFF), setup.window());
        this.fences = new Fences(self, setup, events);
        this.directory = new Directory(setup, groupLimit);
        this.clerk = new Clerk(new Address(family, self), directory, fences, broadcast, events);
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
        if (mustWait(message)) {
            return List.of();
        } else if (message instanceof CourierMessage) {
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

    /** While set, users' letters and broadcasts for this node are left untaken, so that their senders repeat them. */
    public void setCongested(boolean receiversAreBehind) {
        congested = receiversAreBehind;
    }

    /** Spec: {@code MustWait} in {@code Collective}. */
    private boolean mustWait(Message message) {
        if (message instanceof BroadcastMessage.Cast cast) {
            return overflows(cast.entry().parcel())
                    || clerk.isPremature(cast.entry().parcel());
        }
        return message instanceof CourierMessage.Letter letter
                && overflows(letter.parcel())
                && letter.target().equals(new Address(family, self));
    }

    private boolean overflows(Parcel parcel) {
        return congested && (parcel.purpose() == Purpose.MESSAGE || parcel.purpose() == Purpose.BROADCAST);
    }

    public List<Event> cut(int foreignFamily) {
        toCourier(new Courier.Cut(foreignFamily));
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
        return submit(parcel(Purpose.SEAL, ticket, 0, 0, 0, Clerk.numberData(group)));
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
            if (!mustWait(message)) {
                toCourier(new Input.Receive(self, message));
            }
        }
        List<Event> done = new ArrayList<>(events);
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
                give(clerk.onLetter(deliver.source(), deliver.parcel()));
            } else if (effect instanceof Courier.Settle settle) {
                clerk.onFate(settle);
            }
        }
    }

    private void toBroadcast(Input input) {
        for (Effect effect : step(Protocol.BROADCAST, broadcast, input)) {
            if (effect instanceof Broadcast.Deliver deliver) {
                clerk.obey(deliver.number(), deliver.entry().parcel(), membership.lost());
            } else if (effect instanceof Broadcast.Settle settle) {
                give(clerk.onSettled(settle.number(), settle.entry().parcel()));
            }
        }
    }

    private void give(List<Input> fromClerk) {
        for (Input input : fromClerk) {
            if (input instanceof Courier.Post) {
                toCourier(input);
            } else {
                toBroadcast(input);
            }
        }
    }
}
