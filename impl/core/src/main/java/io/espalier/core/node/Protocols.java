package io.espalier.core.node;

import io.espalier.core.MapException;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Lists;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Parcel.Purpose;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.Step.Protocol;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.ReliableChannel;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.core.routing.Routing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** All of one node's machines, wired together. Each public input returns what came of it, in order. Not thread-safe. */
public abstract sealed class Protocols permits NumberedProtocols, NamedProtocols {
    /** The group in which each of the first nodes is one member. */
    public static final long WORLD = 0;

    /** The ticket of a request that wants no answer from the root. */
    static final long NO_TICKET = 0;

    /** The most bytes of data in a message or request. */
    public static final int PARCEL_LIMIT = 256 << 20;

    /** Names the one stream of broadcasts. */
    private static final int CASTS = 0;

    final int self;
    final ReliableChannel channel;
    final Fences fences;
    final GroupTable groups;
    final List<ProtocolEvent> events = new ArrayList<>();
    ControlPlane controlPlane;

    private final Setup setup;
    private final int family;
    private Layout layout;
    private Broadcast broadcast;

    /** What the channel sends to its own daemon. */
    private final Queue<Message> loopback = new ArrayDeque<>();

    private final Backlog<Address> letters = new Backlog<>();

    private Backlog<Integer> casts = new Backlog<>();

    private boolean congested;
    private long earlierRepeats;

    // The control plane keeps this object, but asks it nothing before an input.
    @SuppressWarnings({"nullness:argument", "nullness:assignment"})
    Protocols(int self, Setup setup, Layout layout, Ranks routes, int groupLimit) {
        this.self = self;
        this.setup = setup;
        this.family = setup.family();
        this.layout = layout;
        this.channel = new ReliableChannel(
                new Address(family, self), routes, layout, setup.routing(), setup.window(), setup.windowBytes());
        this.broadcast = newBroadcast(self, setup, layout);
        this.fences = new Fences(self, setup, layout, events);
        this.groups = new GroupTable(setup, layout, groupLimit);
        this.controlPlane = new ControlPlane(new Address(family, self), this);
    }

    private static Broadcast newBroadcast(int self, Setup setup, Layout layout) {
        int founders = setup.isNamed() ? setup.idLimit() : setup.size();
        return new Broadcast(
                self, founders, layout, setup.routing().has(Routing.Option.OFF), setup.window(), setup.windowBytes());
    }

    /** Drops all that belongs to one tree: the broadcasts on their way, and what the root keeps of requests. */
    final void layOut(Layout next) {
        earlierRepeats += broadcast.repeats();
        layout = next;
        broadcast = newBroadcast(self, setup, next);
        casts = new Backlog<>();
        controlPlane = new ControlPlane(new Address(family, self), this);
    }

    // These are for questions only.

    /** Returns all nodes that have joined and are lost. */
    public abstract Ranks lost();

    /** Returns the name of a node that is not lost. */
    public abstract String nameOf(int node);

    /** Returns what envelopes are stamped with. */
    abstract long epoch();

    /** Returns what requests are stamped with. */
    int term() {
        return 0;
    }

    public Layout layout() {
        return layout;
    }

    public Broadcast broadcast() {
        return broadcast;
    }

    public Fences fences() {
        return fences;
    }

    public GroupTable groups() {
        return groups;
    }

    /** Returns the bytes of the letters and casts that wait for room in the inbox. */
    long backlogBytes() {
        return letters.bytes() + casts.bytes();
    }

    long repeats() {
        return channel.repeats() + earlierRepeats + broadcast.repeats();
    }

    // Inputs

    /** A foreign head, whose peer number is negative, has a say only in routed messages. */
    public List<ProtocolEvent> receive(int from, Envelope envelope) {
        Message message = envelope.message();
        Input.Receive input = new Input.Receive(from, message);
        if (message instanceof RoutedMessage routed) {
            receiveRouted(input, routed);
        } else if (from < 0) {
            return List.of();
        } else if (message instanceof FenceMessage fence) {
            fences.receive(input, envelope.group(), fence, envelope.last());
        } else if (message instanceof BroadcastMessage) {
            receiveBroadcast(input);
        } else {
            receiveOther(input, envelope.group());
        }
        return finish();
    }

    /** Takes a message that only one kind of tree has. */
    abstract void receiveOther(Input.Receive input, long group);

    private void receiveRouted(Input.Receive input, RoutedMessage message) {
        Address source = message.source();
        if (message.target().node() != self || message.target().family() != family) {
            toChannel(input);
        } else if (message instanceof RoutedMessage.Letter letter
                && (letters.has(source) || overflows(letter.parcel()))) {
            letters.add(source, channel.deliveredFrom(source), input);
        } else if (message instanceof RoutedMessage.Probe && letters.has(source)) {
            toChannel(new ReliableChannel.Stall(source));
        } else {
            toChannel(input);
        }
    }

    private void receiveBroadcast(Input.Receive input) {
        if (input.message() instanceof BroadcastMessage.Cast cast
                && (!casts.isEmpty() || mustWait(cast.entry().parcel()))) {
            casts.add(CASTS, broadcast.delivered(), input);
        } else if (input.message() instanceof BroadcastMessage.Query && !casts.isEmpty()) {
            toBroadcast(new Broadcast.Stall(input.from()));
        } else {
            toBroadcast(input);
        }
    }

    /** While set, users' letters and broadcasts for this node stay in the backlog, and their senders wait. */
    public void setCongested(boolean receiversAreBehind) {
        congested = receiversAreBehind;
    }

    boolean hasBacklog() {
        return !letters.isEmpty() || !casts.isEmpty();
    }

    /** Takes at most one of the users' messages or broadcasts from the backlog. It returns nothing if all must wait. */
    public List<ProtocolEvent> resume() {
        Input.Receive cast = casts.poll(CASTS, parcel -> mustWait(parcel));
        if (cast != null) {
            toBroadcast(cast);
        } else if (!congested && !letters.isEmpty()) {
            Address source = letters.oldest();
            // The letters behind it that need no room must not wait for any.
            for (Input.Receive letter = letters.poll(source, parcel -> false);
                    letter != null;
                    letter = letters.poll(source, parcel -> isUsers(parcel))) {
                toChannel(letter);
            }
        }
        return finish();
    }

    /** Spec: {@code MustWait} in {@code Collective}. */
    private boolean mustWait(Parcel broadcastParcel) {
        return overflows(broadcastParcel) || controlPlane.isPremature(broadcastParcel);
    }

    private boolean overflows(Parcel parcel) {
        return congested && isUsers(parcel);
    }

    private static boolean isUsers(Parcel parcel) {
        return parcel.purpose() == Purpose.MESSAGE || parcel.purpose() == Purpose.BROADCAST;
    }

    public List<ProtocolEvent> cut(int foreignFamily) {
        toChannel(new ReliableChannel.Cut(foreignFamily));
        return finish();
    }

    public List<ProtocolEvent> tick() {
        toChannel(new Input.Tick());
        toBroadcast(new Input.Tick());
        fences.tick();
        return finish();
    }

    public List<ProtocolEvent> toFence(long group, Input input) {
        fences.toFence(group, input);
        return finish();
    }

    /** Follows membership's own end, once what is still on its way has arrived. */
    public List<ProtocolEvent> end() {
        toAll(new Input.End());
        return finish();
    }

    /** Only the root may hurry. */
    public List<ProtocolEvent> useDirectBroadcasts() {
        toBroadcast(new Broadcast.UseDirect());
        return finish();
    }

    /** If it throws, nothing has changed. */
    List<ProtocolEvent> request(long ticket, Request request) {
        if (request instanceof Request.Send send) {
            return send(ticket, send.target(), send.tag(), send.data());
        } else if (request instanceof Request.Broadcast cast) {
            return broadcast(ticket, cast.job(), cast.tag(), cast.data());
        } else if (request instanceof Request.Open open) {
            return open(ticket, ProcessName.DAEMONS, groups.opening(open.name(), open.members()));
        } else if (request instanceof Request.Launch launch) {
            return open(ticket, launch.job(), groups.launching(launch.map()));
        } else if (request instanceof Request.Release release) {
            return release(ticket, release.group());
        } else if (request instanceof Request.Regroup regroup) {
            return submit(parcel(Purpose.REGROUP, ticket, 0, 0, 0, ControlPlane.boundsData(regroup)));
        }
        return List.of(); // Waiting for a job or an outcome sends nothing.
    }

    List<ProtocolEvent> declare(GroupInfo group) {
        fences.open(group, lost());
        return finish();
    }

    /** Throws {@link MapException} if there is no such process, and then nothing has changed. */
    public List<ProtocolEvent> send(long ticket, ProcessName target, int tag, Payload data) {
        boolean foreignDaemon = target.family() != family && target.job() == ProcessName.DAEMONS && target.rank() >= 0;
        Address address = new Address(target.family(), foreignDaemon ? target.rank() : groups.home(target));
        toChannel(new ReliableChannel.Post(
                address, parcel(Purpose.MESSAGE, ticket, target.job(), target.rank(), tag, data)));
        return finish();
    }

    public List<ProtocolEvent> broadcast(long ticket, int job, int tag, Payload data) {
        if (job != ProcessName.DAEMONS) {
            groups.job(job);
        }
        return submit(parcel(Purpose.BROADCAST, ticket, job, 0, tag, data));
    }

    /** Launches a job, or for job 0 opens a group. The data is from the {@link GroupTable}. */
    public List<ProtocolEvent> open(long ticket, int job, Payload data) {
        return submit(parcel(Purpose.OPEN, ticket, job, 0, 0, data));
    }

    public List<ProtocolEvent> release(long ticket, long group) {
        return submit(parcel(Purpose.SEAL, ticket, 0, 0, 0, ControlPlane.numberData(group)));
    }

    final Parcel parcel(Purpose purpose, long ticket, int job, int rank, int tag, Payload data) {
        if (data.size() > PARCEL_LIMIT) {
            throw new IllegalArgumentException(data.size() + " bytes are over the limit of " + PARCEL_LIMIT);
        }
        return new Parcel(purpose, self, ticket, job, rank, tag, data);
    }

    List<ProtocolEvent> submit(Parcel request) {
        post(request);
        return finish();
    }

    final void post(Parcel request) {
        Parcel stamped = new Parcel(
                request.purpose(), self, request.ticket(), request.job(), term(), request.tag(), request.data());
        toChannel(new ReliableChannel.Post(new Address(family, layout.root()), stamped));
    }

    List<ProtocolEvent> finish() {
        for (Message message = loopback.poll(); message != null; message = loopback.poll()) {
            receiveRouted(new Input.Receive(self, message), (RoutedMessage) message);
        }
        return Lists.drain(events);
    }

    // From machine to machine

    final List<Effect> step(Protocol protocol, Machine machine, Input input) {
        List<Effect> effects = machine.react(input);
        if (Step.isWorthRecording(input, effects)) {
            events.add(new Step(self, protocol, WORLD, input, effects));
        }
        return effects;
    }

    /** The channel goes first, so that the answers which a broadcast gives rise to take the new routes. */
    final void toAll(Input input) {
        toChannel(input);
        toBroadcast(input);
        fences.toAll(input);
    }

    final void toChannel(Input input) {
        for (Effect effect : step(Protocol.COURIER, channel, input)) {
            if (effect instanceof Effect.Send send && send.to() == self) {
                loopback.add(send.message());
            } else if (effect instanceof ReliableChannel.Deliver deliver) {
                give(controlPlane.onLetter(deliver.source(), deliver.parcel()));
            } else if (effect instanceof ReliableChannel.Settle settle) {
                controlPlane.onSettled(settle);
            }
        }
    }

    final void toBroadcast(Input input) {
        for (Effect effect : step(Protocol.BROADCAST, broadcast, input)) {
            if (effect instanceof Broadcast.Deliver deliver) {
                onDelivered(deliver.number(), deliver.entry());
            } else if (effect instanceof Broadcast.Settle settle) {
                give(controlPlane.onSettled(settle.number(), settle.entry().parcel()));
            }
        }
    }

    void onDelivered(long number, Entry entry) {
        controlPlane.obey(number, entry.parcel());
    }

    final void give(List<Input> inputs) {
        for (Input input : inputs) {
            if (input instanceof ReliableChannel.Post) {
                toChannel(input);
            } else {
                toBroadcast(input);
            }
        }
    }
}
