package io.espalier.core.node;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.Outcome;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.flow.RepeatFilter;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Lists;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Admission;
import io.espalier.core.membership.Closing;
import io.espalier.core.membership.ClosingMessage;
import io.espalier.core.membership.ClosingMessage.Decided;
import io.espalier.core.membership.Identity;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Output.Level;
import io.espalier.core.node.Output.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * All that one node decides: its {@link Protocols}, and the timers, failure detection, limits and ending around them.
 * Each input returns what the runtime is to do, and one that throws has changed nothing. It has no I/O, thread or
 * clock, and is not thread-safe.
 */
public final class NodeCore {
    private final NodeConfig config;
    private final int id;
    private final Layout layout;
    private final Protocols protocols;
    private final List<Output> outputs;
    private final CallTimers calls;
    private final RequestTable requests;
    private final Inbox inbox;
    private final Sender sender;
    private final Explanations words;
    private final Admission admission;
    private final PeerMonitor monitor;
    private final Closing closing;
    private final CloseProgress closeProgress;

    private Ranks reportedLost = Ranks.of();
    private boolean warnedOfHoldLimit;
    private long roundsCompleted;
    private long roundsAborted;
    private long bytesReceived;

    /** Why this node is out of the tree, once it is. */
    private @Nullable String ending;

    private long ticksSinceHeardFromAbove;
    private boolean ended;

    /** {@code life} tells this process from any other with the same id, as in {@link Identity}. */
    public NodeCore(NodeConfig config, long life, LinkStatus links) {
        this.config = config;
        this.id = config.id();
        this.layout = config.setup().layout();
        this.protocols = new Protocols(id, config.setup(), config.routes(), config.groupLimit());
        this.outputs = new ArrayList<>();
        this.calls = new CallTimers(outputs);
        this.requests = new RequestTable(outputs, config.queueLimit());
        this.inbox = new Inbox(outputs, config.inboxLimit());
        this.sender = new Sender(protocols, outputs);
        this.words = new Explanations(config, layout, protocols, links, outputs);
        this.admission = new Admission(id, life);
        this.monitor = new PeerMonitor(config, links, protocols, words, outputs);
        this.closing = new Closing(id);
        this.closeProgress = new CloseProgress(id, layout.tree(), protocols, monitor, closing);
    }

    // Questions

    /** For questions only; inputs go through this class. */
    public Protocols protocols() {
        return protocols;
    }

    /** Returns the losses that the user has been told of. */
    public Ranks lost() {
        return reportedLost;
    }

    public Identity identity(int peer) {
        return admission.identity(peer);
    }

    public Counters counters() {
        return new Counters(
                roundsCompleted,
                roundsAborted,
                sender.bytesSent(),
                bytesReceived,
                sender.repeats() + protocols.repeats(),
                inbox.bytes(),
                protocols.backlogBytes(),
                requests.size(),
                requests.bytes());
    }

    /** Throws {@link IllegalStateException} if this node does not run it. */
    public TreeFence fence(GroupInfo group) {
        TreeFence fence = protocols.fences().fenceOf(group.id());
        if (fence == null) {
            throw new IllegalStateException(
                    group.roster().involved().contains(id)
                            ? "'" + group.name() + "' has been released"
                            : "node " + id + " takes no part in '" + group.name() + "'");
        }
        return fence;
    }

    /** Names the member's next call. Throws if it cannot make one now. */
    public CallId nextCall(GroupInfo group, int member) {
        long last = fence(group).roundOf(member);
        if (calls.isWaiting(new CallId(group.id(), member, last))) {
            throw new IllegalStateException("member " + member + " of '" + group.name() + "' is still in round " + last
                    + ", and makes one call at a time");
        }
        return new CallId(group.id(), member, last + 1);
    }

    /** Throws unless a member on this node has entered the round, and so can {@linkplain Request.Recall ask again}. */
    public void requireEntered(GroupInfo group, long round) {
        TreeFence fence = fence(group);
        if (round < 1 || round > fence.latestRound()) {
            throw new IllegalArgumentException(
                    "node " + id + " has not entered round " + round + " of '" + group.name() + "'");
        }
    }

    // From the user

    public List<Output> enter(CallId call, Payload payload, long timeoutNanos) {
        calls.set(Timer.deadline(call), timeoutNanos);
        return finish(protocols.toFence(call.group(), new FenceInput.Enter(call.member(), payload)));
    }

    public List<Output> cancel(CallId call) {
        return calls.isWaiting(call)
                ? finish(protocols.toFence(call.group(), new FenceInput.Cancel(call.member(), call.round())))
                : List.of();
    }

    /** Tickets count from 1, and none is used twice. */
    public List<Output> request(long ticket, Request request, long timeoutNanos) {
        requests.requireRoom();
        String why = ending;
        protocols.setCongested(inbox.isFull());
        List<ProtocolEvent> events = why == null ? protocols.request(ticket, request) : List.of();
        requests.add(ticket, request, timeoutNanos);
        if (why != null && !(request instanceof Request.Recall)) {
            requests.fail(ticket, Reason.ENDED, why);
        } else if (request instanceof Request.AwaitJob) {
            requests.reviewJobs(protocols.groups());
        }
        return finish(events);
    }

    /** Makes a request that has no timeout and gets no answer. */
    public List<Output> post(Request request) {
        return finish(protocols.request(Protocols.NO_TICKET, request));
    }

    /** Opens a group that every node knows from the start. Groups must come in the order of their ids. */
    public List<Output> declare(GroupInfo group) {
        return finish(protocols.declare(group));
    }

    public List<Output> useDirectBroadcasts() {
        return finish(protocols.useDirectBroadcasts());
    }

    /** Declares a node lost. Only the root may. */
    public List<Output> evict(int node) {
        return finish(protocols.evict(node));
    }

    /** From now on this tag's messages are handed over, starting with those that were kept. */
    public List<Output> subscribe(int tag) {
        inbox.subscribe(tag);
        return drain();
    }

    public void unsubscribe(int tag) {
        inbox.unsubscribe(tag);
    }

    /** The receiver has begun on a message that was handed over. */
    public List<Output> consumed(ProtocolEvent.Arrived message) {
        inbox.remove(message);
        return drain();
    }

    /**
     * Leaves the tree, and ends every call and request. The root first waits until the survivors have its decisions, so
     * inputs must go on until {@link Output.CloseNetwork}.
     */
    public List<Output> close() {
        if (config.closeTimeoutNanos() != NodeConfig.NO_CLOSE_TIMEOUT) {
            outputs.add(new Output.SetTimer(Timer.CLOSE, config.closeTimeoutNanos()));
        }
        List<Decided> rounds = id == ROOT && ending == null ? protocols.fences().decided() : List.of();
        if (rounds.isEmpty()) {
            leaveAsClosed();
        } else {
            toClosing(new Closing.Close(rounds));
        }
        return drain();
    }

    // From the network

    /** The refusal of a peer, if it is refused, and what else came of meeting it. */
    public record Verdict(Optional<String> refusal, List<Output> outputs) {}

    /** Decides whether a process may speak as the peer. It is an answer if this node has dialled. */
    public Verdict admit(int peer, Identity theirs, boolean isAnswer) {
        boolean hadJoined = admission.hasJoined(peer);
        if (admission.react(new Admission.Intro(peer, theirs, isAnswer)).get(0) instanceof Admission.Reject reject) {
            String why = words.whyRejected(peer, reject.reason());
            words.logRefusal("refuses a process as " + words.peer(peer) + ": " + why);
            return new Verdict(Optional.of(why), drain());
        }
        if (!hadJoined) {
            words.log(Level.INFO, id == ROOT ? "has been joined by " + words.peer(peer) : "has joined the root");
        }
        return new Verdict(Optional.empty(), drain());
    }

    /** The peer has refused a connection that this node dialled. */
    public List<Output> refused(int peer, String reason) {
        String what = "was refused by " + words.peer(peer) + ": " + reason;
        words.logRefusal(what);
        if (!admission.react(new Admission.Refused(peer)).isEmpty() && !ended) {
            leave("node " + id + " " + what);
            reportLost(Ranks.of(ROOT));
        }
        return drain();
    }

    /** A connection was closed before its other end could be admitted. */
    public List<Output> noteRefusal(String text) {
        words.logRefusal("refuses a connection: " + text);
        return drain();
    }

    /** Some bytes have come. A peer that is sending a large message is not silent. */
    public void heard(int peer) {
        monitor.onHeard(peer);
        if (ending != null && peer >= 0 && layout.tree().isBelow(id, peer)) {
            ticksSinceHeardFromAbove = 0;
        }
    }

    public List<Output> receive(int from, Envelope envelope) {
        heard(from);
        Message message = envelope.message();
        protocols.setCongested(inbox.isFull());
        if (message instanceof MembershipMessage.Beat) {
            take(protocols.receive(from, envelope)); // Most messages are beats, which need none of the other tests.
        } else if (message instanceof FlowMessage && from >= 0) {
            toFilter(envelope.group(), from, message);
        } else if (message instanceof ClosingMessage && from >= 0) {
            toClosing(new Input.Receive(from, message));
        } else {
            bytesReceived += Sender.bytesOf(message);
            take(protocols.receive(from, envelope));
        }
        if (!warnedOfHoldLimit && protocols.fences().hasPassedHoldLimit()) {
            warnedOfHoldLimit = true;
            words.log(
                    Level.WARNING,
                    "is at its hold limit of " + config.setup().holdLimit()
                            + " bytes, so fence messages that come before their group must be sent again");
        }
        return drain();
    }

    private void toFilter(long group, int from, Message message) {
        RepeatFilter filter = protocols.fences().filterOf(group);
        if (filter != null) {
            take(group, filter.react(new Input.Receive(from, message)));
            if (layout.tree().isBelow(id, from)) {
                take(protocols.toFence(group, new Input.Tick()));
            }
        }
    }

    /** Takes the word of a failure detector other than this node's own. */
    public List<Output> suspect(int peer) {
        return finish(protocols.suspect(peer));
    }

    // From the clock

    /** The first input to a node is {@link Timer#HEARTBEAT}. */
    public List<Output> fire(Timer timer) {
        switch (timer.kind()) {
            case HEARTBEAT -> tick();
            case DEADLINE -> {
                if (calls.isCurrent(timer)) {
                    calls.set(Timer.grace(timer.call()), config.graceNanos());
                }
                take(protocols.toFence(timer.group(), new FenceInput.Deadline(timer.member(), timer.number())));
            }
            case GRACE -> {
                if (calls.isCurrent(timer)) {
                    calls.remove(timer.call()); // So its end says that its time is up.
                }
                take(protocols.toFence(timer.group(), new FenceInput.Expire(timer.member(), timer.number())));
            }
            case INQUIRY -> take(protocols.toFence(timer.group(), new FenceInput.Conclude(timer.number())));
            case REQUEST -> requests.timeOut(timer.number(), words.whyUnanswered());
            case CLOSE -> giveUpClosing();
        }
        return drain();
    }

    private void tick() {
        if (ended) {
            return;
        }
        outputs.add(new Output.SetTimer(Timer.HEARTBEAT, config.heartbeatNanos()));
        ticksSinceHeardFromAbove += ending == null ? 0 : 1;
        protocols.setCongested(inbox.isFull());
        take(protocols.tick());
        if (!config.routes().isEmpty()) {
            monitor.checkRoutes(events -> take(events));
        }
        if (closing.isUnderWay()) {
            toClosing(new Input.Tick());
        }
        monitor.checkNeighbours(closing.isUnderWay(), events -> take(events));
    }

    // What the protocols report

    private List<Output> finish(List<ProtocolEvent> events) {
        take(events);
        return drain();
    }

    /** Follows each input. Any may have made room for the backlog, or brought what a recall or the close waits for. */
    private List<Output> drain() {
        while (protocols.hasBacklog() && !ended) {
            protocols.setCongested(inbox.isFull());
            List<ProtocolEvent> events = protocols.resume();
            if (events.isEmpty()) {
                break;
            }
            take(events);
        }
        requests.reviewRecalls(protocols.fences(), ending == null ? "" : ending);
        if (closing.isUnderWay() && ending == null) {
            toClosing(closeProgress.review());
        }
        return Lists.drain(outputs);
    }

    private void take(List<ProtocolEvent> events) {
        // The JVM caches one interface for each class, and a step is cast to Output later.
        for (int index = 0, count = events.size(); index < count; index++) {
            Object event = events.get(index);
            if (event instanceof Step step) {
                take(step);
            } else if (event instanceof Output.RoundEnded round) {
                onRoundEnded(round);
            } else if (event instanceof ProtocolEvent.Arrived arrived) {
                inbox.add(arrived);
            } else if (event instanceof ProtocolEvent.Done done) {
                requests.confirm(done.ticket(), protocols.groups().group(done.number()));
            } else if (event instanceof ProtocolEvent.Failed failed) {
                requests.fail(failed.ticket(), failed.refused() ? Reason.REFUSED : Reason.NO_ROUTE, failed.why());
            } else if (event instanceof ProtocolEvent.Contacts contacts) {
                outputs.add(contacts);
            } else if (event instanceof ProtocolEvent.Grew grew) {
                requests.reviewJobs(protocols.groups());
                outputs.add(grew);
                words.log(Level.INFO, "is in a tree of " + protocols.groups().size() + " nodes from now on");
            } else if (event instanceof ProtocolEvent.Opened) {
                requests.reviewJobs(protocols.groups());
            }
        }
        if (ending != null && !awaitsLastDecision()) {
            end();
        }
    }

    private void onRoundEnded(Output.RoundEnded round) {
        outputs.add(round);
        if (round.verdict().cause() == AbortReason.Cause.NONE) {
            roundsCompleted++;
        } else {
            roundsAborted++;
            words.logAbort(round);
        }
    }

    private void take(Step step) {
        outputs.add(step);
        if (!step.effects().isEmpty()) {
            take(step.group(), step.effects());
        }
    }

    private void take(long group, List<Effect> effects) {
        for (int index = 0, count = effects.size(); index < count; index++) {
            Effect effect = effects.get(index);
            if (!(effect instanceof Effect.Send send)) {
                take(group, effect);
            } else if (send.to() != id) {
                sender.send(group, send.to(), send.message());
                if (send.to() < 0) {
                    monitor.onSentToForeignHead(send.to());
                }
            }
        }
        sender.endBatch();
    }

    private void take(long group, Effect effect) {
        if (effect instanceof FenceEffect.Tell tell) {
            CallId call = new CallId(group, tell.member(), tell.round());
            String why = tell.outcome() instanceof Outcome.Unknown ? whyUnknown(group) : "";
            outputs.add(new Output.CallEnded(call, tell.outcome(), why, calls.remove(call)));
        } else if (effect instanceof FenceEffect.Inquire inquire) {
            // The other half of the grace period is for the decision's way down.
            outputs.add(new Output.SetTimer(Timer.inquiry(group, inquire.round()), config.graceNanos() / 2));
        } else if (effect instanceof Effect.Refuse refuse) {
            words.log(Level.DEBUG, "refused a message that was not node " + refuse.from() + "'s to send");
        } else if (effect instanceof MembershipEffect.Adopt adopt) {
            var unused = admission.react(new Input.Adopt(adopt.lost()));
            reportLost(adopt.lost());
        } else if (effect instanceof MembershipEffect.End && ending == null) {
            Ranks lost = protocols.membership().lost();
            boolean putOut = lost.contains(id);
            ending = lost.contains(ROOT)
                    ? "the root has closed"
                    : "node " + id + (putOut ? " was declared lost" : " has lost the root");
            reportLost(putOut ? lost : lost.union(Ranks.of(ROOT)));
        }
    }

    private void reportLost(Ranks nodes) {
        Ranks fresh = nodes.minus(reportedLost);
        if (!fresh.isEmpty()) {
            reportedLost = reportedLost.union(fresh);
            outputs.add(new Output.Lost(fresh));
            words.log(Level.INFO, "has lost " + (fresh.size() == 1 ? "node " : "nodes ") + fresh);
        }
    }

    // Ending

    private void toClosing(Input input) {
        List<Effect> effects = closing.react(input);
        if (!effects.isEmpty() && effects.get(0) instanceof MembershipEffect.End) {
            leaveAsClosed();
        } else {
            take(Protocols.WORLD, effects);
        }
    }

    private void giveUpClosing() {
        if (!ended) {
            words.log(
                    Level.WARNING,
                    "gives up at its close timeout, though nodes at or below "
                            + closeProgress.unreadyChildren()
                            + " may lack its last decisions");
            leaveAsClosed();
        }
    }

    private void leaveAsClosed() {
        leave("node " + id + " was closed");
    }

    private void leave(String why) {
        if (ending == null) {
            ending = why;
        }
        take(protocols.leave());
        end();
    }

    /** Word that the root has closed may overtake its last decision, which is worth waiting for while bytes flow. */
    private boolean awaitsLastDecision() {
        return id != ROOT
                && protocols.membership().lost().contains(ROOT)
                && (protocols.fences().isAnyUnderWay() || !requests.isEmpty())
                && ticksSinceHeardFromAbove <= config.heartbeatsIn(config.graceNanos());
    }

    private void end() {
        if (!ended) {
            ended = true;
            take(protocols.end());
            requests.reviewRecalls(protocols.fences(), String.valueOf(ending));
            requests.failAll(String.valueOf(ending));
            words.log(Level.INFO, "ends: " + ending);
            outputs.add(new Output.CloseNetwork());
        }
    }

    private String whyUnknown(long group) {
        if (ending == null && protocols.fences().of(group).isEmpty()) {
            return "the group was released";
        }
        return (ending != null ? ending : "no decision reached node " + id + " within the grace period")
                + words.troublesAbove();
    }
}
