package io.espalier.core.node;

import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Terms;
import io.espalier.core.membership.Admission;
import io.espalier.core.node.Output.Level;
import io.espalier.core.routing.Address;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The words in which one node tells its user what happens: lines of the log, and why a call has failed. */
final class Explanations {
    static final String DOUBTED = "the root was lost with a member, and may have told only that one";

    /** A refused process may dial on, and strangers may say anything. Neither may fill the log. */
    private static final int MOST_REFUSALS = 1024;

    private final NodeConfig config;
    private final int id;
    private final Protocols protocols;
    private final LinkStatus links;
    private final List<Output> outputs;
    private final Set<String> refusals = new HashSet<>();

    Explanations(NodeConfig config, Protocols protocols, LinkStatus links, List<Output> outputs) {
        this.config = config;
        this.id = config.id();
        this.protocols = protocols;
        this.links = links;
        this.outputs = outputs;
    }

    void log(Level level, String what) {
        outputs.add(new Output.Log(level, "node " + id + " " + what));
    }

    void logRefusal(String what) {
        if (refusals.size() < MOST_REFUSALS && refusals.add(what)) {
            log(Level.WARNING, what);
        }
    }

    void logSilence(int peer, boolean wasMet) {
        String what = !wasMet
                ? "has never heard from node " + peer + ", and the join timeout of "
                        + config.joinTimeoutNanos() / 1_000_000 + " ms is over"
                : links.hasExited(peer)
                        ? "finds that the process of node " + peer + " has exited"
                        : "has heard nothing from node " + peer + " for " + config.lossTimeoutNanos() / 1_000_000
                                + " ms";
        log(Level.WARNING, what + troubles(Ranks.of(peer)));
    }

    void logAbort(Output.RoundEnded ended) {
        AbortReason verdict = ended.verdict();
        Ranks blamed = verdict.blamedNodes(ended.group().roster());
        log(
                Level.INFO,
                "sees round " + ended.round() + " of '" + ended.group().name() + "' aborted: "
                        + Terms.of(verdict.cause()) + ", blaming " + blamed);
    }

    String peer(int number) {
        int family = config.setup().family();
        return Address.ofPeer(number, family).describeTo(family);
    }

    String whyRejected(int peer, Admission.Reason reason) {
        return switch (reason) {
            case OTHER_LIFE -> "another process has joined as " + peer(peer);
            case OTHER_TREE -> peer(peer) + " belongs to another tree than node " + id + ", such as an earlier job's";
            case LOST -> peer(peer) + " was declared lost before it joined";
            case NOT_JOINED -> "node " + id + " has yet to join the root";
        };
    }

    String whyUnanswered(boolean isRegroup) {
        Ranks behind = protocols.broadcast().behind();
        return "no answer reached node " + id + " in time"
                + (isRegroup ? "; a view needs its min of callers, and every survivor unless it has its max" : "")
                + troublesAbove()
                + (behind.isEmpty() ? "" : "; broadcasts are held up at or below " + behind + troubles(behind));
    }

    String troublesAbove() {
        Layout layout = protocols.layout();
        return troubles(Ranks.of(layout.root(), Math.max(layout.root(), layout.parent(id, protocols.lost()))));
    }

    private String troubles(Ranks peers) {
        return peers.stream()
                .filter(peer -> peer != id)
                .mapToObj(peer -> links.trouble(peer).map(why -> "; " + why).orElse(""))
                .collect(Collectors.joining());
    }
}
