package io.espalier.core.node;

import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Parcel;
import io.espalier.core.node.Step.Protocol;
import io.espalier.core.term.BroadcastLog;
import io.espalier.core.term.Handover;
import io.espalier.core.term.HandoverMessage;
import io.espalier.core.term.HandoverMessage.Standing;
import io.espalier.core.term.Roster;
import java.util.List;

/**
 * The {@link Protocols} of a named tree. Each term lays a new tree over its members, so no loss is ever repaired. Fences and
 * broadcasts pause until the term's {@link Handover} is over, and letters flow on. Spec: the wiring in {@code Handover}.
 */
public final class NamedProtocols extends Protocols {
    private final Setup setup;
    private final Roster roster;
    private final Handover handover;
    private final BroadcastLog log;
    private final OpenRequests requests;

    private Ranks lost = Ranks.of();
    private boolean isPaused = true;
    private boolean hasAdvanced;
    private boolean wantsDirect;

    /** Whether this node, as the root, has gathered what earlier roots had told the members. */
    private boolean hasTakenOver;

    private long stable;

    /** Nothing runs until {@link #beginTerm}. */
    NamedProtocols(int self, Setup setup, Roster roster, int groupLimit) {
        super(self, setup, Layout.over(roster.ids(), setup.shape(), setup.release()), Ranks.of(), groupLimit);
        this.setup = setup;
        this.roster = roster;
        this.handover = new Handover(self);
        this.log = new BroadcastLog(setup.window(), setup.windowBytes());
        this.requests = new OpenRequests(self);
    }

    @Override
    public Ranks lost() {
        return lost;
    }

    @Override
    long epoch() {
        return roster.term();
    }

    @Override
    int term() {
        return roster.term();
    }

    @Override
    public String nameOf(int node) {
        return roster.card(node).name();
    }

    public boolean isPaused() {
        return isPaused;
    }

    /** Follows a change of the roster. */
    List<ProtocolEvent> beginTerm() {
        isPaused = true;
        lost = Ranks.range(0, roster.nextId()).minus(roster.ids());
        layOut(Layout.over(roster.ids(), setup.shape(), setup.release()));
        groups.moveTo(layout(), roster.nextId());
        fences.pause(layout(), groups.all());
        channel.moveTo(layout());
        toChannel(new Input.Adopt(lost));
        channel.forgetLost();
        toHandover(new Handover.Pause(roster.ids(), standing()));
        return finish();
    }

    @Override
    public List<ProtocolEvent> receive(int from, Envelope envelope) {
        Message message = envelope.message();
        if (isPaused && (message instanceof FenceMessage || message instanceof BroadcastMessage)) {
            toHandover(new Handover.Overtaken());
        }
        return super.receive(from, envelope);
    }

    @Override
    void receiveOther(Input.Receive input, long group) {
        Message message = input.message();
        if (message instanceof Standing || message instanceof HandoverMessage.Resume) {
            if (hasAdvanced) {
                stand();
            }
            toHandover(input);
        } else if (message instanceof HandoverMessage.Stable mark) {
            onStable(mark.number());
        } else if (isPaused) {
            hasAdvanced = true;
            catchUp(input, group);
        }
    }

    private void catchUp(Input.Receive input, long group) {
        if (input.message() instanceof HandoverMessage.News) {
            fences.toFence(group, input);
        } else if (input.message() instanceof HandoverMessage.Table table) {
            if (log.delivered() == Standing.NEWCOMER) {
                log.startAfter(table.delivered());
                groups.restore(table.groups());
                groups.all().forEach(known -> controlPlane.open(known));
            }
        } else {
            for (Effect effect : step(Protocol.BROADCAST, log, input)) {
                Broadcast.Deliver missed = (Broadcast.Deliver) effect;
                onDelivered(missed.number(), missed.entry());
            }
        }
    }

    @Override
    public List<ProtocolEvent> tick() {
        if (isPaused) {
            toHandover(new Input.Tick());
        } else if (self == layout().root()) {
            onStable(broadcast().settled());
        }
        return super.tick();
    }

    /** A mark that is lost only leaves some entries in the log until the next. */
    private void onStable(long number) {
        if (number > stable) {
            stable = number;
            log.forgetUpTo(number);
            send(layout().children(self, Ranks.of()), new HandoverMessage.Stable(number));
        }
    }

    @Override
    void onDelivered(long number, Entry entry) {
        log.keep(number, entry);
        requests.onDelivered(number, entry.parcel());
        super.onDelivered(number, entry);
    }

    @Override
    List<ProtocolEvent> submit(Parcel request) {
        requests.add(request);
        if (!isPaused) {
            post(request);
        }
        return finish();
    }

    @Override
    List<ProtocolEvent> finish() {
        List<ProtocolEvent> all = super.finish();
        for (ProtocolEvent event : all) {
            if (event instanceof ProtocolEvent.Done done) {
                requests.onAnswered(done.ticket());
            } else if (event instanceof ProtocolEvent.Failed failed) {
                requests.onAnswered(failed.ticket());
            }
        }
        return all;
    }

    @Override
    public List<ProtocolEvent> useDirectBroadcasts() {
        wantsDirect = true;
        return super.useDirectBroadcasts();
    }

    // The handover

    private Standing standing() {
        return new Standing(log.delivered(), fences.positions());
    }

    private void stand() {
        hasAdvanced = false;
        toHandover(new Handover.Stand(standing()));
    }

    private void toHandover(Input input) {
        List<Effect> effects = handover.react(input);
        // The supplies go first, as the standing that follows them says that they are whole.
        for (Effect effect : effects) {
            if (effect instanceof Handover.Supply supply) {
                supply(supply);
            }
        }
        events.add(new Step(self, Protocol.HANDOVER, WORLD, input, effects));
        if (effects.contains(new Handover.Conclude())) {
            conclude();
        } else if (effects.contains(new Handover.Level())) {
            resumeTerm();
        }
    }

    private void supply(Handover.Supply supply) {
        if (supply.theirs().delivered() == Standing.NEWCOMER) {
            send(Ranks.of(supply.to()), new HandoverMessage.Table(log.delivered(), groups.snapshot()));
        } else {
            step(Protocol.BROADCAST, log, supply);
            fences.share(supply.to(), supply.theirs());
        }
    }

    private void conclude() {
        // Nobody has a table, as when the tree is founded.
        if (log.delivered() == Standing.NEWCOMER) {
            log.startAfter(0);
        }
        fences.endWhereLost((host, group) ->
                hasTakenOver ? 0 : handover.standingOf(host).of(group).entered());
        hasTakenOver = true;
        stand();
    }

    private void resumeTerm() {
        isPaused = false;
        hasAdvanced = false;
        stable = log.delivered();
        log.forgetUpTo(stable);
        broadcast().startAfter(stable);
        if (wantsDirect) {
            toBroadcast(new Broadcast.UseDirect());
        }
        fences.resume(groups.all());
        events.addAll(requests.done());
        requests.undone().forEach(request -> post(request));
    }

    private void send(Ranks nodes, Message message) {
        if (!nodes.isEmpty()) {
            events.add(new Output.Send(nodes.stream().boxed().toList(), new Envelope(WORLD, epoch(), message)));
        }
    }
}
