package io.espalier.core.node;

import io.espalier.core.Member;
import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.LocalFence;
import io.espalier.core.fence.Outcome;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.flow.RepeatFilter;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Lists;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Admission;
import io.espalier.core.membership.Identity;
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
 * clock, and is not thread-safe. Its two kinds differ in how nodes join and are lost.
 */
public abstract sealed class NodeCore permits NumberedCore, NamedCore {
    final NodeConfig config;
    final int id;
    final List<Output> outputs;
    final RequestTable requests;
    final Explanations words;
    final Admission admission;

    Ranks reportedLost = Ranks.of();

    /** Why this node is out of the tree, once it is. */
    @Nullable
    String ending;

    private final Protocols protocols;
    private final CallTimers calls;
    private final Inbox inbox;
    private final Sender sender;

    private boolean warnedOfHoldLimit;
    private long roundsCompleted;
    private long roundsAborted;
    private long bytesReceived;

    private int reportedSize;
    private boolean isClosing;
    private boolean ended;

    NodeCore(NodeConfig config, Protocols protocols, Admission admission, LinkStatus links) {
        this.config = config;
        this.id = config.id();
        this.protocols = protocols;
        this.admission = admission;
        this.reportedSize = config.setup().size();
        this.outputs = new ArrayList<>();
        this.calls = new CallTimers(outputs);
        this.requests = new RequestTable(outputs, config.queueLimit());
        this.inbox = new Inbox(outputs, config.inboxLimit());
        this.sender = new Sender(protocols, outputs);
        this.words = new Explanations(config, protocols, links, outputs);
    }

    // What each kind of tree does in its own way

    /** Declares a node lost. Only the root may. */
    public abstract List<Output> evict(int node);

    /** Some bytes have come. A peer that is sending a large message is not silent. */
    public abstract void heard(int peer);

    /** Returns whether it has dealt with the message, which is then none of the protocols'. */
    abstract boolean intercepts(int from, Envelope envelope);

    abstract void onHeartbeat();

    abstract void afterInput();

    abstract void beginClosing();

    abstract void giveUpClosing();

    void onRefused(int peer, String what) {}

    void onSentToForeignHead(int peer) {}

    /** Sees each effect that is neither a message nor a fence's. */
    void onMembership(Effect effect) {}

    boolean awaitsLastDecision() {
        return false;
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

    public int root() {
        return protocols.layout().root();
    }

    public Ranks standbys() {
        return Ranks.of();
    }

    /** Returns the nodes that have joined and are not known to be lost, in order. */
    public List<Member> members() {
        return membersOf(Ranks.range(0, protocols.groups().size()).minus(reportedLost));
    }

    private List<Member> membersOf(Ranks nodes) {
        return nodes.stream()
                .mapToObj(node -> Member.of(node, protocols.nameOf(node)))
                .toList();
    }

    final boolean isClosing() {
        return isClosing;
    }

    final boolean hasEnded() {
        return ended;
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
    public LocalFence fence(GroupInfo group) {
        LocalFence fence = protocols.fences().fenceOf(group.id());
        if (fence == null && group.id() == Protocols.WORLD && config.setup().isNamed()) {
            throw new IllegalStateException(
                    "a named tree has no first nodes: use the fence of the view that regroup gives");
        } else if (fence == null) {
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
        LocalFence fence = fence(group);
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
     * Leaves the tree, and ends every call and request. That may need the other nodes, so
     * inputs must go on until {@link Output.CloseNetwork}.
     */
    public List<Output> close() {
        if (config.closeTimeoutNanos() != NodeConfig.NO_CLOSE_TIMEOUT) {
            outputs.add(new Output.SetTimer(Timer.CLOSE, config.closeTimeoutNanos()));
        }
        isClosing = true;
        beginClosing();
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
            words.log(Level.INFO, id == root() ? "has been joined by " + words.peer(peer) : "has joined the root");
        }
        return new Verdict(Optional.empty(), drain());
    }

    /** The peer has refused a connection that this node dialled. */
    public List<Output> refused(int peer, String reason) {
        String what = "was refused by " + words.peer(peer) + ": " + reason;
        words.logRefusal(what);
        onRefused(peer, what);
        return drain();
    }

    /** A connection was closed before its other end could be admitted. */
    public List<Output> noteRefusal(String text) {
        words.logRefusal("refuses a connection: " + text);
        return drain();
    }

    public List<Output> receive(int from, Envelope envelope) {
        heard(from);
        Message message = envelope.message();
        protocols.setCongested(inbox.isFull());
        if (intercepts(from, envelope)) {
            return drain();
        } else if (message instanceof MembershipMessage.Beat) {
            take(protocols.receive(from, envelope)); // Most messages are beats, which need none of the other tests.
        } else if (message instanceof FlowMessage && from >= 0) {
            toFilter(envelope.group(), from, message);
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
            if (protocols.layout().isBelow(id, from)) {
                take(protocols.toFence(group, new Input.Tick()));
            }
        }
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
            case REQUEST -> requests.timeOut(timer.number(), words);
            case CLOSE -> {
                if (!ended) {
                    giveUpClosing();
                }
            }
        }
        return drain();
    }

    private void tick() {
        if (ended) {
            return;
        }
        outputs.add(new Output.SetTimer(Timer.HEARTBEAT, config.heartbeatNanos()));
        protocols.setCongested(inbox.isFull());
        onHeartbeat();
    }

    // What the protocols report

    final List<Output> finish(List<ProtocolEvent> events) {
        take(events);
        return drain();
    }

    /** Follows each input. Any may have made room for the backlog, or brought what a recall or the close waits for. */
    final List<Output> drain() {
        while (protocols.hasBacklog() && !ended) {
            protocols.setCongested(inbox.isFull());
            List<ProtocolEvent> events = protocols.resume();
            if (events.isEmpty()) {
                break;
            }
            take(events);
        }
        requests.reviewRecalls(protocols.fences(), ending == null ? "" : ending);
        afterInput();
        return Lists.drain(outputs);
    }

    final void take(List<ProtocolEvent> events) {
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
                requests.confirm(done.ticket(), groupNamedBy(done));
            } else if (event instanceof Output.Send send) {
                outputs.add(send);
            } else if (event instanceof ProtocolEvent.Failed failed) {
                requests.fail(failed.ticket(), failed.refused() ? Reason.REFUSED : Reason.NO_ROUTE, failed.why());
            } else if (event instanceof ProtocolEvent.Contacts contacts) {
                outputs.add(contacts);
            } else if (event instanceof ProtocolEvent.Grew grew) {
                requests.reviewJobs(protocols.groups());
                outputs.add(grew);
                reportGrowth();
                words.log(Level.INFO, "is in a tree of " + protocols.groups().size() + " nodes from now on");
            } else if (event instanceof ProtocolEvent.Opened) {
                requests.reviewJobs(protocols.groups());
            }
        }
        if (ending != null && !awaitsLastDecision()) {
            end();
        }
    }

    /** A view that has ended already is still the call's result: its fence then says so. */
    private Optional<GroupInfo> groupNamedBy(ProtocolEvent.Done done) {
        GroupTable groups = protocols.groups();
        Optional<GroupInfo> open = groups.group(done.number());
        return open.isPresent() ? open : groups.lastView().filter(view -> view.id() == done.number());
    }

    private void reportGrowth() {
        int size = protocols.groups().size();
        outputs.add(new Output.Joined(membersOf(Ranks.range(reportedSize, size))));
        reportedSize = size;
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

    final void take(Step step) {
        outputs.add(step);
        if (!step.effects().isEmpty()) {
            take(step.group(), step.effects());
        }
    }

    final void take(long group, List<Effect> effects) {
        for (int index = 0, count = effects.size(); index < count; index++) {
            Effect effect = effects.get(index);
            if (!(effect instanceof Effect.Send send)) {
                take(group, effect);
            } else if (send.to() != id) {
                sender.send(group, send.to(), send.message());
                if (send.to() < 0) {
                    onSentToForeignHead(send.to());
                }
            }
        }
        sender.endBatch();
    }

    private void take(long group, Effect effect) {
        if (effect instanceof FenceEffect.Tell tell) {
            CallId call = new CallId(group, tell.member(), tell.round());
            String why = tell.outcome() instanceof Outcome.Unknown ? whyUnknown(group, tell.round()) : "";
            outputs.add(new Output.CallEnded(call, tell.outcome(), why, calls.remove(call)));
        } else if (effect instanceof FenceEffect.Inquire inquire) {
            // The other half of the grace period is for the decision's way down.
            outputs.add(new Output.SetTimer(Timer.inquiry(group, inquire.round()), config.graceNanos() / 2));
        } else if (effect instanceof Effect.Refuse refuse) {
            words.log(Level.DEBUG, "refused a message that was not node " + refuse.from() + "'s to send");
        } else {
            onMembership(effect);
        }
    }

    final void reportLost(Ranks nodes) {
        Ranks fresh = nodes.minus(reportedLost);
        if (!fresh.isEmpty()) {
            reportedLost = reportedLost.union(fresh);
            outputs.add(new Output.Lost(fresh));
            words.log(Level.INFO, "has lost " + (fresh.size() == 1 ? "node " : "nodes ") + fresh);
        }
    }

    // Ending

    final void end() {
        if (!ended) {
            ended = true;
            take(protocols.end());
            requests.reviewRecalls(protocols.fences(), String.valueOf(ending));
            requests.failAll(String.valueOf(ending));
            words.log(Level.INFO, "ends: " + ending);
            outputs.add(new Output.CloseNetwork());
        }
    }

    private String whyUnknown(long group, long round) {
        LocalFence fence = protocols.fences().fenceOf(group);
        if (ending == null && fence == null) {
            return "the group was released";
        } else if (ending == null && protocols.fences().isEndedView(group)) {
            return "the view has ended, as a node has called regroup";
        } else if (fence != null && fence.isDoubted(round)) {
            return Explanations.DOUBTED;
        }
        return (ending != null ? ending : "no decision reached node " + id + " within the grace period")
                + words.troublesAbove();
    }
}
