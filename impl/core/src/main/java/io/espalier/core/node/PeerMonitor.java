package io.espalier.core.node;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.membership.FailureDetector;
import io.espalier.core.node.Output.Level;
import io.espalier.core.routing.Address;
import java.util.List;
import java.util.function.Consumer;

/** Tells the failure detectors what the links show, and the protocols what the detectors find. Spec: {@code Detector}. */
final class PeerMonitor {
    private final NodeConfig config;
    private final LinkStatus links;
    private final NumberedProtocols protocols;
    private final Explanations words;
    private final List<Output> outputs;
    private final FailureDetector detector;
    private final RouteDetector routes = new RouteDetector();

    PeerMonitor(
            NodeConfig config,
            LinkStatus links,
            NumberedProtocols protocols,
            Explanations words,
            List<Output> outputs) {
        this.config = config;
        this.links = links;
        this.protocols = protocols;
        this.words = words;
        this.outputs = outputs;
        this.detector = new FailureDetector(
                config.id(),
                protocols.membership().watched(),
                config.heartbeatsIn(config.lossTimeoutNanos()),
                config.heartbeatsIn(config.joinTimeoutNanos()));
    }

    /** Returns false for a neighbour that may just be starting late. */
    boolean hasMet(int peer) {
        return detector.hasMet(peer);
    }

    void onHeard(int peer) {
        detector.onHeard(peer);
        if (peer < 0) {
            routes.heard(peer);
        }
    }

    void onSentToForeignHead(int peer) {
        routes.tried(peer);
    }

    /** Counts a heartbeat for the foreign heads. What comes of each finding goes to {@code take} before the next. */
    void checkRoutes(Consumer<List<ProtocolEvent>> take) {
        long limit = config.heartbeatsIn(config.lossTimeoutNanos());
        for (int head : routes.tick(peer -> links.trouble(peer).isPresent(), limit)) {
            int family = Address.ofPeer(head, config.setup().family()).family();
            words.log(
                    Level.WARNING,
                    "gives up on family " + family + ": " + links.trouble(head).orElse(""));
            take.accept(protocols.cut(family));
        }
    }

    /** The same for the neighbours. */
    void checkNeighbours(boolean isClosing, Consumer<List<ProtocolEvent>> take) {
        for (Effect effect : detector.react(count(protocols.membership().watched()))) {
            if (effect instanceof FailureDetector.Silent silent) {
                take.accept(onSilence(silent.peer(), isClosing));
            } else if (effect instanceof FailureDetector.Reset reset) {
                outputs.add(new Output.ResetLink(reset.peer()));
            } else {
                take.accept(protocols.doubt());
            }
        }
    }

    private FailureDetector.Count count(Ranks watched) {
        for (int peer : watched) {
            if (links.hasExited(peer) || !links.hasStarted(peer)) {
                int firstSize = config.setup().size();
                return new FailureDetector.Count(
                        watched,
                        watched.filter(other -> links.hasExited(other)),
                        watched.filter(other -> other < firstSize && !links.hasStarted(other)));
            }
        }
        return new FailureDetector.Count(watched, Ranks.of(), Ranks.of());
    }

    private List<ProtocolEvent> onSilence(int peer, boolean isClosing) {
        // An earlier suspicion may have ended this node, or changed whom it watches.
        boolean isWatched = protocols.membership().watched().contains(peer);
        if (!isWatched && (peer != ROOT || protocols.membership().hasEnded())) {
            return List.of();
        }
        words.logSilence(peer, detector.hasMet(peer));
        if (isClosing && peer > config.id()) {
            words.log(Level.WARNING, "gives up on node " + peer + ", which may lack the root's last decisions");
        }
        return isWatched ? protocols.suspect(peer) : protocols.leave();
    }
}
