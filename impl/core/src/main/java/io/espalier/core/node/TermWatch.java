package io.espalier.core.node;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Layout;
import io.espalier.core.membership.FailureDetector;
import io.espalier.core.term.Monitor;
import io.espalier.core.term.Voters;
import java.util.List;

/** Whom a named node watches, and which of them are silent. A peer's count runs on from term to term. */
final class TermWatch {
    private final NodeConfig config;
    private final LinkStatus links;
    private final Explanations words;
    private final List<Output> outputs;

    /** It counts the second half of a silence only while the root is heard (M2). */
    private final FailureDetector ofTree;

    /** Voters must find each other silent when the root is not heard. */
    private final FailureDetector ofVoters;

    private Ranks otherVoters = Ranks.of();
    private Ranks whileRunning = Ranks.of();
    private Ranks whilePaused = Ranks.of();
    private Ranks logged = Ranks.of();

    TermWatch(NodeConfig config, LinkStatus links, Explanations words, List<Output> outputs) {
        long limit = config.heartbeatsIn(config.lossTimeoutNanos());
        this.config = config;
        this.links = links;
        this.words = words;
        this.outputs = outputs;
        this.ofTree = new FailureDetector(config.id(), Ranks.of(), limit, limit);
        this.ofVoters = new FailureDetector(config.id(), Ranks.of(), limit, limit);
        ofVoters.setRoot(config.id());
    }

    void beginTerm(Layout layout) {
        int id = config.id();
        Ranks voters = Voters.of(layout.nodes(), config.setup().standbys());
        Ranks children = layout.children(id, Ranks.of());
        otherVoters = voters.contains(id) ? voters.minus(Ranks.of(id)) : Ranks.of();
        // The root tells whether it can hear by its first standby.
        ofTree.setRoot(id == layout.root() && !otherVoters.isEmpty() ? Voters.rootOf(otherVoters) : layout.root());
        whileRunning = otherVoters.union(
                id == layout.root() ? children : children.union(Ranks.of(layout.parent(id, Ranks.of()))));
        // A handover waits for every member, and a dead one's neighbours may all be dead too.
        whilePaused =
                id == layout.root() ? layout.nodes().minus(Ranks.of(id)) : whileRunning.union(Ranks.of(layout.root()));
    }

    void onHeard(int peer) {
        ofTree.onHeard(peer);
        ofVoters.onHeard(peer);
    }

    Monitor.Heartbeat count(boolean isPaused) {
        Ranks watched = isPaused ? whilePaused : whileRunning;
        List<Effect> ofWatched = count(ofTree, watched);
        Ranks silent = silentIn(ofWatched);
        Ranks silentVoters = silentIn(count(ofVoters, otherVoters));
        for (Effect effect : ofWatched) {
            if (effect instanceof FailureDetector.Reset reset) {
                outputs.add(new Output.ResetLink(reset.peer()));
            }
        }
        Ranks all = silent.union(silentVoters);
        all.minus(logged).forEach(peer -> words.logSilence(peer, true));
        logged = all;
        // One node may see the root exit at once, while the standbys need the loss timeout.
        long patience = config.heartbeatsIn(config.lossTimeoutNanos()) + 2 * NamedCore.HASTE;
        return new Monitor.Heartbeat(
                watched, silent, silentVoters, ofWatched.contains(new FailureDetector.Doubt()), patience);
    }

    private List<Effect> count(FailureDetector detector, Ranks peers) {
        return detector.react(
                new FailureDetector.Count(peers, peers.filter(peer -> links.hasExited(peer)), Ranks.of()));
    }

    private static Ranks silentIn(List<Effect> effects) {
        Ranks silent = Ranks.of();
        for (Effect effect : effects) {
            if (effect instanceof FailureDetector.Silent found) {
                silent = silent.union(Ranks.of(found.peer()));
            }
        }
        return silent;
    }
}
