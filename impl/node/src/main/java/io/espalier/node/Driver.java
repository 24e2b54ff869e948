package io.espalier.node;

import static io.espalier.core.Tree.ROOT;
import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;

import io.espalier.core.NodeMap;
import io.espalier.core.Ranks;
import io.espalier.core.daemon.Daemon;
import io.espalier.core.daemon.Directory;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.daemon.Event;
import io.espalier.core.daemon.Listing;
import io.espalier.core.daemon.Step;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.routing.Address;
import io.espalier.node.FenceCalls.Call;
import io.espalier.node.FenceCalls.Seat;
import io.espalier.node.Requests.Request;
import io.espalier.node.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * All of a node's mutable state: it turns calls, messages and timers into inputs for the core, and carries out the
 * effects. It is not thread-safe and never blocks; {@link Node} guards it with its lock.
 */
final class Driver {
    /** A node that ends by itself has nobody waiting on it, so its last messages may take as long as they need. */
    private static final Duration LINGER = Duration.ofHours(1);

    private final Settings settings;
    private final int id;
    private final Layout layout;
    private final Daemon daemon;
    private final Transport transport;
    private final @Nullable TraceFile trace;
    private final SilenceWatch silence;
    private final RouteWatch routes = new RouteWatch();
    private final FenceCalls calls;
    private final Requests requests;
    private final Listeners listeners;

    private long ticksSinceHeardFromAbove;

    /** Why this node is out of the tree, once it is. */
    private @Nullable String ending;

    private boolean warnedOfHoldLimit;
    private boolean ended;
    private boolean closed;

    private Timers timers = (delay, task) -> {
        throw new IllegalStateException("not started");
    };

    Driver(Settings settings, Transport transport, Executor callbacks, @Nullable TraceFile trace) {
        this.settings = settings;
        this.id = settings.id();
        this.layout = settings.setup().layout();
        this.daemon = new Daemon(id, settings.setup(), settings.routes(), settings.groupLimit());
        this.transport = transport;
        this.trace = trace;
        this.silence = new SilenceWatch(daemon.membership().watched());
        this.calls = new FenceCalls(callbacks);
        this.requests = new Requests(callbacks, settings.queueLimit());
        this.listeners = new Listeners(callbacks, settings.inboxLimit());
    }

    void setTimers(Timers ready) {
        timers = ready;
    }

    /** Messages, timers and cancels that come after the close are of no interest. */
    void run(Consumer<Driver> task) {
        if (!closed) {
            task.accept(this);
        }
    }

    /** Returns this driver for a user's call. */
    Driver open() {
        if (closed) {
            throw new IllegalStateException("node " + id + " is closed");
        }
        return this;
    }

    boolean isClosed() {
        return closed;
    }

    Directory directory() {
        return daemon.directory();
    }

    Listeners listeners() {
        return listeners;
    }

    // Fences

    TreeFence fence(Listing group) {
        return daemon.fences()
                .of(group.id())
                .orElseThrow(() -> new IllegalStateException(
                        group.roster().involved().contains(id)
                                ? "'" + group.name() + "' has been released"
                                : "node " + id + " takes no part in '" + group.name() + "'"));
    }

    void enter(Call<?> call, Payload payload, Duration timeout) {
        calls.add(call);
        call.timer = timers.schedule(timeout, driver -> driver.onDeadline(call));
        toFence(call.group.id(), new FenceInput.Enter(call.member, payload));
    }

    private void onDeadline(Call<?> call) {
        if (calls.isWaiting(call.seat(), call.round)) {
            Input expire = new FenceInput.Expire(call.member, call.round);
            call.timer = timers.schedule(settings.grace(), driver -> driver.toFence(call.group.id(), expire));
            toFence(call.group.id(), new FenceInput.Deadline(call.member, call.round));
        }
    }

    /** The caller completes the future itself. */
    void cancel(Seat seat, long round) {
        if (calls.isWaiting(seat, round)) {
            calls.remove(seat);
            toFence(seat.group(), new FenceInput.Cancel(seat.member(), round));
        }
    }

    private void toFence(long group, Input input) {
        perform(daemon.toFence(group, input));
    }

    private String whyUnknown(long group) {
        if (ending == null && daemon.fences().of(group).isEmpty()) {
            return "the group was released";
        }
        return (ending != null ? ending : "no decision reached node " + id + " within the grace period") + troubles();
    }

    /** Returns what is known to be wrong on the way to the root. */
    private String troubles() {
        return troubles(Ranks.of(
                ROOT, Math.max(ROOT, layout.parent(id, daemon.membership().lost()))));
    }

    private String troubles(Ranks peers) {
        return peers.stream()
                .filter(peer -> peer != id)
                .mapToObj(peer -> transport.trouble(peer).map(why -> "; " + why).orElse(""))
                .collect(Collectors.joining());
    }

    // Requests

    /** {@code input} gives the daemon the request under its ticket. If that throws, nothing has changed. */
    void request(Request<?> request, Duration timeout, BiFunction<Daemon, Long, List<Event>> input) {
        long ticket = requests.nextTicket();
        String why = ending;
        daemon.setCongested(listeners.isFull());
        List<Event> events = why == null ? input.apply(daemon, ticket) : List.of();
        requests.add(ticket, request, timers.schedule(timeout, driver -> driver.timeOut(ticket)));
        if (why != null) {
            requests.fail(ticket, DeliveryException.ENDED, why);
        }
        perform(events);
    }

    void awaitJob(Request<?> request, int job, Duration timeout) {
        request(request, timeout, (unused, ticket) -> {
            requests.awaitJob(ticket, job);
            return List.of();
        });
        requests.reviewJobs(directory()::findJob);
    }

    void grow(Request<?> request, NodeMap map, Duration timeout) {
        Payload contacts = transport.contacts(directory().newcomersOf(map));
        request(request, timeout, (root, ticket) -> root.grow(ticket, map, contacts));
    }

    void hurry() {
        perform(daemon.hurry());
    }

    private void timeOut(long ticket) {
        Ranks behind = daemon.broadcast().behind();
        requests.timeOut(
                ticket,
                "no answer reached node " + id + " in time" + troubles()
                        + (behind.isEmpty()
                                ? ""
                                : "; broadcasts are held up at or below " + behind + troubles(behind)));
    }

    // The network and the clock

    void receive(int from, Envelope envelope) {
        heard(from);
        daemon.setCongested(listeners.isFull());
        perform(daemon.receive(from, envelope));
        if (!warnedOfHoldLimit && daemon.fences().hasPassedHoldLimit()) {
            warnedOfHoldLimit = true;
            listeners.log(
                    WARNING,
                    "node " + id + " is at its hold limit of "
                            + settings.setup().holdLimit()
                            + " bytes, so fence messages that come before their group must be sent again");
        }
    }

    void heard(int peer) {
        silence.heard(peer);
        if (peer < 0) {
            routes.heard(peer);
        } else if (ending != null && layout.tree().isBelow(id, peer)) {
            ticksSinceHeardFromAbove = 0;
        }
    }

    void tick() {
        if (ended) {
            return;
        }
        var unused = timers.schedule(settings.heartbeat(), Driver::tick);
        ticksSinceHeardFromAbove += ending == null ? 0 : 1;
        daemon.setCongested(listeners.isFull());
        perform(daemon.tick());
        routes.tick(peer -> transport.trouble(peer).isPresent(), settings.ticksIn(settings.lossTimeout()))
                .forEach(this::cut);
        silence.tick(daemon.membership().watched()).forEach(this::judgeSilence);
    }

    private void cut(int peer) {
        int family = Address.ofPeer(peer, settings.setup().family()).family();
        listeners.log(
                WARNING,
                "node " + id + " gives up on family " + family + ": "
                        + transport.trouble(peer).orElse(""));
        perform(daemon.cut(family));
    }

    private void judgeSilence(int peer, long ticks) {
        long limit = settings.ticksIn(settings.lossTimeout());
        if (ticks > limit && daemon.membership().watched().contains(peer)) {
            listeners.log(
                    WARNING,
                    "node " + id + " has heard nothing from node " + peer + " for "
                            + settings.lossTimeout().toMillis() + " ms" + troubles(Ranks.of(peer)));
            perform(daemon.suspect(peer));
        } else if (ticks == limit / 2 + 1) {
            transport.reset(peer);
        }
    }

    // Leaving

    void close() {
        if (closed) {
            return;
        }
        if (ending == null) {
            ending = "node " + id + " was closed";
        }
        perform(daemon.leave());
        end();
        closed = true;
        if (trace != null) {
            trace.close();
        }
    }

    /** Word that the root has closed may overtake its last release, which is worth waiting for while bytes flow. */
    private void endIfNothingIsComing() {
        if (ending != null
                && (id == ROOT
                        || !daemon.membership().lost().contains(ROOT)
                        || !(daemon.fences().isAnyUnderWay() || requests.isAnyPending())
                        || ticksSinceHeardFromAbove > settings.ticksIn(settings.grace()))) {
            end();
        }
    }

    private void end() {
        if (!ended) {
            ended = true;
            perform(daemon.end());
            requests.failAll(String.valueOf(ending));
            var unused = transport.close(LINGER);
        }
    }

    // Effects

    private void perform(List<Event> events) {
        if (trace != null) {
            trace.record(events);
        }
        events.forEach(this::perform);
        endIfNothingIsComing();
    }

    private void perform(Event event) {
        if (event instanceof Step step) {
            send(step);
            step.effects().forEach(effect -> perform(step.group(), effect));
        } else if (event instanceof Event.Arrived arrived) {
            listeners.deliver(new Delivery(arrived));
        } else if (event instanceof Event.Done done) {
            requests.done(done.ticket(), directory().listing(done.number()));
        } else if (event instanceof Event.Failed failed) {
            String reason = failed.refused() ? DeliveryException.REFUSED : DeliveryException.NO_ROUTE;
            requests.fail(failed.ticket(), reason, failed.why());
        } else if (event instanceof Event.Contacts contacts) {
            transport.learn(contacts.addresses());
        } else if (event instanceof Event.Opened) {
            requests.reviewJobs(directory()::findJob);
        } else if (event instanceof Event.Grew grew) {
            requests.reviewJobs(directory()::findJob);
            listeners.grow(grew.map());
        }
    }

    /** A message for several peers in a row goes to the transport once, so that it is encoded once. */
    @SuppressWarnings("ReferenceEquality") // Comparing the contents would cost as much as encoding them.
    private void send(Step step) {
        Message message = null;
        List<Integer> peers = new ArrayList<>();
        for (Effect effect : step.effects()) {
            if (effect instanceof Effect.Send send && send.to() != id) {
                if (message != null && message != send.message()) {
                    send(peers, step.group(), message);
                    peers = new ArrayList<>();
                }
                message = send.message();
                peers.add(send.to());
                if (send.to() < 0) {
                    routes.tried(send.to());
                }
            }
        }
        if (message != null) {
            send(peers, step.group(), message);
        }
    }

    private void send(List<Integer> peers, long group, Message message) {
        transport.send(peers, new Envelope(group, daemon.membership().epoch(), message));
    }

    private void perform(long group, Effect effect) {
        if (effect instanceof FenceEffect.Tell tell) {
            calls.tell(new Seat(group, tell.member()), tell.outcome(), () -> whyUnknown(group));
        } else if (effect instanceof FenceEffect.Inquire inquire) {
            // The other half of the grace period is for the verdict's way down.
            Input conclude = new FenceInput.Conclude(inquire.round());
            var unused = timers.schedule(settings.grace().dividedBy(2), driver -> driver.toFence(group, conclude));
        } else if (effect instanceof Effect.Refuse refuse) {
            listeners.log(DEBUG, "node " + id + " refused a message that was not node " + refuse.from() + "'s to send");
        } else if (effect instanceof MembershipEffect.Adopt adopt) {
            listeners.lose(adopt.lost());
        } else if (effect instanceof MembershipEffect.End && ending == null) {
            Ranks lost = daemon.membership().lost();
            boolean putOut = lost.contains(id);
            ending = lost.contains(ROOT)
                    ? "the root has closed"
                    : "node " + id + (putOut ? " was declared lost" : " has lost the root");
            listeners.lose(putOut ? lost : lost.union(Ranks.of(ROOT)));
        }
    }
}
