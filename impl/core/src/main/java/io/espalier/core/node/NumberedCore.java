package io.espalier.core.node;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.membership.Admission;
import io.espalier.core.membership.Closing;
import io.espalier.core.membership.ClosingMessage;
import io.espalier.core.membership.ClosingMessage.Decided;
import io.espalier.core.membership.Identity;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.node.Output.Level;
import java.util.List;

/** The {@link NodeCore} of a numbered tree, whose root admits the nodes, declares their losses and ends it. */
public final class NumberedCore extends NodeCore {
    private final NumberedProtocols protocols;
    private final PeerMonitor monitor;
    private final Closing closing;
    private final CloseProgress closeProgress;

    private long ticksSinceHeardFromAbove;

    /** {@code life} tells this process from any other with the same id, as in {@link Identity}. */
    public NumberedCore(NodeConfig config, long life, LinkStatus links) {
        this(
                config,
                life,
                links,
                new NumberedProtocols(config.id(), config.setup(), config.routes(), config.groupLimit()));
    }

    private NumberedCore(NodeConfig config, long life, LinkStatus links, NumberedProtocols protocols) {
        super(config, protocols, new Admission(config.id(), life), links);
        this.protocols = protocols;
        this.monitor = new PeerMonitor(config, links, protocols, words, outputs);
        this.closing = new Closing(id);
        this.closeProgress = new CloseProgress(id, protocols.layout().tree(), protocols, monitor, closing);
    }

    @Override
    public NumberedProtocols protocols() {
        return protocols;
    }

    @Override
    public List<Output> evict(int node) {
        return finish(protocols.evict(node));
    }

    /** Takes the word of a failure detector other than this node's own. */
    public List<Output> suspect(int peer) {
        return finish(protocols.suspect(peer));
    }

    @Override
    void onRefused(int peer, String what) {
        if (!admission.react(new Admission.Refused(peer)).isEmpty() && !hasEnded()) {
            leave("node " + id + " " + what);
            reportLost(Ranks.of(ROOT));
        }
    }

    @Override
    public void heard(int peer) {
        monitor.onHeard(peer);
        if (ending != null && peer >= 0 && protocols.layout().isBelow(id, peer)) {
            ticksSinceHeardFromAbove = 0;
        }
    }

    @Override
    boolean intercepts(int from, Envelope envelope) {
        if (envelope.message() instanceof ClosingMessage && from >= 0) {
            toClosing(new Input.Receive(from, envelope.message()));
            return true;
        }
        return false;
    }

    @Override
    void onHeartbeat() {
        ticksSinceHeardFromAbove += ending == null ? 0 : 1;
        take(protocols.tick());
        if (!config.routes().isEmpty()) {
            monitor.checkRoutes(events -> take(events));
        }
        if (closing.isUnderWay()) {
            toClosing(new Input.Tick());
        }
        monitor.checkNeighbours(closing.isUnderWay(), events -> take(events));
    }

    @Override
    void afterInput() {
        if (closing.isUnderWay() && ending == null) {
            toClosing(closeProgress.review());
        }
    }

    @Override
    void onSentToForeignHead(int peer) {
        monitor.onSentToForeignHead(peer);
    }

    @Override
    void onMembership(Effect effect) {
        if (effect instanceof MembershipEffect.Adopt adopt) {
            var unused = admission.react(new Input.Adopt(adopt.lost()));
            reportLost(adopt.lost());
        } else if (effect instanceof MembershipEffect.End && ending == null) {
            Ranks lost = protocols.lost();
            boolean putOut = lost.contains(id);
            ending = lost.contains(ROOT)
                    ? "the root has closed"
                    : "node " + id + (putOut ? " was declared lost" : " has lost the root");
            reportLost(putOut ? lost : lost.union(Ranks.of(ROOT)));
        }
    }

    // Ending

    /** The root first waits until the survivors have its decisions. */
    @Override
    void beginClosing() {
        List<Decided> rounds = id == ROOT && ending == null ? protocols.fences().decided() : List.of();
        if (rounds.isEmpty()) {
            leaveAsClosed();
        } else {
            toClosing(new Closing.Close(rounds));
        }
    }

    private void toClosing(Input input) {
        List<Effect> effects = closing.react(input);
        if (!effects.isEmpty() && effects.get(0) instanceof MembershipEffect.End) {
            leaveAsClosed();
        } else {
            take(Protocols.WORLD, effects);
        }
    }

    @Override
    void giveUpClosing() {
        words.log(
                Level.WARNING,
                "gives up at its close timeout, though nodes at or below "
                        + closeProgress.unreadyChildren()
                        + " may lack its last decisions");
        leaveAsClosed();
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
    @Override
    boolean awaitsLastDecision() {
        return id != ROOT
                && protocols.lost().contains(ROOT)
                && (protocols.fences().isAnyUnderWay() || !requests.isEmpty())
                && ticksSinceHeardFromAbove <= config.heartbeatsIn(config.graceNanos());
    }
}
