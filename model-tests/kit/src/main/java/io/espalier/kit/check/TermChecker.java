package io.espalier.kit.check;

import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Parcel;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.node.Step;
import io.espalier.core.term.Card;
import io.espalier.core.term.Change;
import io.espalier.core.term.Consensus;
import io.espalier.core.term.ConsensusMessage;
import io.espalier.core.term.Handover;
import io.espalier.core.term.HandoverMessage;
import io.espalier.core.term.Voters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Checks the terms of a named tree (M3, M4), and that no change of term undoes or repeats a broadcast. */
public final class TermChecker {
    private static final class Node {
        int term;
        int lastRoot;
        long delivered = -1;

        /** What it has delivered in this term, which stands only if it survives. */
        final Map<Long, Parcel> tentative = new TreeMap<>();

        final Set<List<Long>> requests = new HashSet<>();
    }

    private final int standbys;
    private final Set<Situation> reached;
    private final List<Ranks> members = new ArrayList<>(List.of(Ranks.of(0)));
    private final List<Change> changes = new ArrayList<>(List.of(Change.NONE));
    private final Map<Integer, String> names = new HashMap<>(Map.of(0, "node-0"));
    private final Map<Integer, Node> nodes = new HashMap<>();
    private final Map<Change, Ranks> votes = new HashMap<>();
    private final Map<Integer, Map<Integer, Change>> proposals = new HashMap<>();
    private final Map<Long, Parcel> order = new HashMap<>();
    private final Map<Integer, Long> cuts = new HashMap<>();

    public TermChecker(int standbys, Set<Situation> reached) {
        this.standbys = standbys;
        this.reached = reached;
    }

    /** Returns the latest term that any node has entered. */
    public int term() {
        return members.size() - 1;
    }

    public Ranks members() {
        return members.get(term());
    }

    /** Returns the node's term, or -1 before its first step. */
    public int termOf(int id) {
        Node node = nodes.get(id);
        return node == null ? -1 : node.term;
    }

    /** Returns the root under which the node last resumed. */
    int lastRootOf(int id) {
        return nodes.getOrDefault(id, new Node()).lastRoot;
    }

    public Ranks voters() {
        return Voters.of(members(), standbys);
    }

    public boolean isLost(int id) {
        return names.containsKey(id) && !members().contains(id);
    }

    void check(Step step) {
        Node node = nodes.computeIfAbsent(step.node(), unused -> new Node());
        if (step.input() instanceof Consensus.Start start) {
            node.term = start.term();
            require(start.members().equals(members.get(node.term)), "OneView", step, "starts with other members");
        }
        for (Effect effect : step.effects()) {
            if (effect instanceof Effect.Send send && send.message() instanceof ConsensusMessage message) {
                onSent(step, message);
            } else if (effect instanceof Consensus.Changed changed) {
                enter(step, node, changed.change());
            } else if (effect instanceof Broadcast.Deliver deliver) {
                onDelivered(step, node, deliver);
            } else if (effect instanceof Handover.Level) {
                onLevel(step, node);
            } else if (effect instanceof MembershipEffect.End) {
                onEnd(step, node);
            }
        }
    }

    private void onSent(Step step, ConsensusMessage message) {
        if (message instanceof ConsensusMessage.Accept accept) {
            votes.merge(accept.change(), Ranks.of(step.node()), Ranks::union);
        } else if (message instanceof ConsensusMessage.Accepted
                && step.input() instanceof Input.Receive receive
                && receive.message() instanceof ConsensusMessage.Accept accept) {
            votes.merge(accept.change(), Ranks.of(step.node()), Ranks::union);
        } else if (message instanceof ConsensusMessage.Prepare && step.input() instanceof Consensus.Propose propose) {
            noteRivals(step.node(), propose.change());
        }
    }

    private void noteRivals(int proposer, Change change) {
        Map<Integer, Change> rivals = proposals.computeIfAbsent(change.term(), unused -> new HashMap<>());
        rivals.put(proposer, change);
        Ranks voters = Voters.of(members.get(change.term() - 1), standbys);
        Change ofRoot = rivals.get(Voters.rootOf(voters));
        int candidates = rivals.size() - (ofRoot == null ? 0 : 1);
        if (candidates > 1) {
            reached.add(Situation.TWO_CANDIDATES);
        }
        if (candidates > 0 && ofRoot != null && !voters.minus(ofRoot.lost()).equals(voters)) {
            reached.add(Situation.STANDBYS_CHANGE_IN_TAKEOVER);
        }
    }

    private void enter(Step step, Node node, Change change) {
        require(change.term() == ++node.term, "OneView", step, "skips a term");
        if (change.term() <= term()) {
            require(change.equals(changes.get(change.term())), "OneRoot", step, "enters a term with other members");
            return;
        }
        Ranks voters = voters();
        Ranks backers = votes.getOrDefault(change, Ranks.of());
        require(
                voters.size() == 1 || 2 * voters.minus(backers).size() < voters.size(),
                "OneRoot",
                step,
                "enters a term for which only " + backers + " of " + voters + " have voted");
        Ranks next = members().minus(change.lost());
        for (Change.Joiner joiner : change.joined()) {
            String name = Card.decode(joiner.card()).name();
            require(next.stream().noneMatch(id -> name.equals(names.get(id))), "OneLife", step, "has a name twice");
            if (names.containsValue(name)) {
                reached.add(Situation.REPLACEMENT);
            }
            require(names.put(joiner.id(), name) == null, "OneLife", step, "gives an id twice");
            next = next.union(Ranks.of(joiner.id()));
        }
        if (change.lost().contains(Voters.rootOf(voters))) {
            reached.add(Situation.TAKEOVER);
        }
        members.add(next);
        changes.add(change);
    }

    private void onDelivered(Step step, Node node, Broadcast.Deliver deliver) {
        Parcel parcel = deliver.entry().parcel();
        require(node.delivered < 0 || deliver.number() == node.delivered + 1, "OneOrder", step, "skips a broadcast");
        require(
                parcel.purpose() != Parcel.Purpose.BROADCAST
                        || node.requests.add(List.of((long) parcel.origin(), parcel.ticket())),
                "AllOrLost",
                step,
                "delivers a broadcast twice");
        node.delivered = deliver.number();
        node.tentative.put(deliver.number(), parcel);
        if (step.input() instanceof Input.Receive receive && receive.message() instanceof HandoverMessage.Missed) {
            boolean isRoot = step.node() == Voters.rootOf(members.get(node.term));
            reached.add(isRoot ? Situation.ROOT_CATCHES_UP : Situation.MEMBER_CATCHES_UP);
        }
    }

    /** All that a member has delivered by now is final, and all members have the same. */
    private void onLevel(Step step, Node node) {
        node.tentative.forEach((number, parcel) -> require(
                order.computeIfAbsent(number, unused -> parcel).equals(parcel),
                "OneRoot",
                step,
                "has another broadcast " + number + " than an earlier survivor"));
        node.tentative.clear();
        node.lastRoot = Voters.rootOf(members.get(node.term));
        long delivered = node.delivered;
        require(
                delivered < 0 || cuts.computeIfAbsent(node.term, unused -> delivered) == delivered,
                "AllOrLost",
                step,
                "resumes with more or fewer broadcasts than another member");
    }

    private void onEnd(Step step, Node node) {
        if (step.protocol() == Step.Protocol.MONITOR) {
            reached.add(Situation.GIVING_UP);
        } else if (step.node() == Voters.rootOf(members.get(node.term))
                && node.term < term()
                && !proposals.getOrDefault(node.term + 1, Map.of()).containsKey(step.node())) {
            reached.add(Situation.OLD_ROOT_LEARNS);
        }
    }

    private static void require(boolean condition, String property, Step step, String otherwise) {
        if (!condition) {
            throw new Violation(property, "id " + step.node() + " " + otherwise);
        }
    }
}
