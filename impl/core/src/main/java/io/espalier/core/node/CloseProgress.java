package io.espalier.core.node;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.membership.Closing;
import io.espalier.core.membership.ClosingMessage.Decided;
import io.espalier.core.membership.Membership;

/** What the root's {@link Closing} still waits for at one node. */
final class CloseProgress {
    private final int id;
    private final Tree tree;
    private final NumberedProtocols protocols;
    private final PeerMonitor monitor;
    private final Closing closing;

    CloseProgress(int id, Tree tree, NumberedProtocols protocols, PeerMonitor monitor, Closing closing) {
        this.id = id;
        this.tree = tree;
        this.protocols = protocols;
        this.monitor = monitor;
        this.closing = closing;
    }

    Closing.Review review() {
        return new Closing.Review(awaitedChildren(), awaitsLastDecisions());
    }

    Ranks unreadyChildren() {
        return awaitedChildren().filter(child -> !closing.isReady(child));
    }

    /** A child that never started has no call. A leaf that is about to be declared lost leaves nobody to adopt. */
    private Ranks awaitedChildren() {
        Membership membership = protocols.membership();
        Ranks leaving = id == ROOT ? membership.suspects() : Ranks.of();
        return membership
                .children()
                .filter(child -> monitor.hasMet(child)
                        && !(leaving.contains(child) && tree.children(child).isEmpty()));
    }

    private boolean awaitsLastDecisions() {
        if (protocols.fences().isAnyUnderWay()) {
            for (Decided last : closing.rounds()) {
                if (protocols.fences().awaits(last.group(), last.round())) {
                    return true;
                }
            }
        }
        return false;
    }
}
