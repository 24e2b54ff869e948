package io.espalier.core.node;

import io.espalier.core.Member;
import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Admission;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.membership.MembershipInput;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Output.Level;
import io.espalier.core.node.Step.Protocol;
import io.espalier.core.term.Application;
import io.espalier.core.term.Card;
import io.espalier.core.term.Change;
import io.espalier.core.term.Consensus;
import io.espalier.core.term.ConsensusMessage;
import io.espalier.core.term.Monitor;
import io.espalier.core.term.Reply;
import io.espalier.core.term.Roster;
import io.espalier.core.term.Voters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * The {@link NodeCore} of a named tree, in which every join and loss begins a term. The {@link Monitor} says when, the
 * {@link Consensus} with whom, and the {@link NamedProtocols} carry the work over.
 */
public final class NamedCore extends NodeCore {
    /** Heartbeats for a last word to arrive, and for a rival to finish. */
    public static final int HASTE = 4;

    private final NamedProtocols protocols;
    private final Roster roster;
    private final Consensus consensus;
    private final Monitor monitor;
    private final TermWatch watch;
    private final long tree;

    /** At the root: the latest process to ask under each name, in this term. */
    private final Map<String, Payload> applicants = new LinkedHashMap<>();

    private final List<Change> recentAtStart;
    private boolean hasStarted;
    private boolean isRunning;

    /** The configuration has the id that the welcome gives. */
    public NamedCore(NodeConfig config, Reply.Welcome welcome, LinkStatus links) {
        this(config, welcome, links, new Roster(welcome));
    }

    private NamedCore(NodeConfig config, Reply.Welcome welcome, LinkStatus links, Roster roster) {
        this(
                config,
                welcome,
                links,
                roster,
                new NamedProtocols(config.id(), config.setup(), roster, config.groupLimit()));
    }

    private NamedCore(
            NodeConfig config, Reply.Welcome welcome, LinkStatus links, Roster roster, NamedProtocols protocols) {
        super(config, protocols, Admission.ofMember(roster.card(config.id()).life(), welcome.tree()), links);
        int standbys = config.setup().standbys();
        this.protocols = protocols;
        this.roster = roster;
        this.reportedLost = Ranks.range(0, roster.nextId()).minus(roster.ids());
        this.tree = welcome.tree();
        this.recentAtStart = welcome.recent();
        this.consensus = new Consensus(id, standbys);
        this.monitor = new Monitor(id, standbys, HASTE);
        this.watch = new TermWatch(config, links, words, outputs);
    }

    @Override
    public NamedProtocols protocols() {
        return protocols;
    }

    @Override
    public Ranks standbys() {
        return Voters.of(roster.ids(), config.setup().standbys()).minus(Ranks.of(root()));
    }

    // Joining

    /** What a seed answers, and what else came of the question. */
    public record Answer(Reply reply, List<Output> outputs) {}

    /** A process asks this node to let it join. It asks again and again, so nothing of it need be kept for long. */
    public Answer apply(Card card) {
        OptionalInt holder = roster.holderOf(card.name());
        if (hasEnded() || !hasStarted) {
            return new Answer(new Reply.Wait(), List.of());
        } else if (holder.isPresent() && roster.card(holder.getAsInt()).life() == card.life()) {
            return new Answer(roster.welcome(tree, holder.getAsInt(), consensus.recent()), List.of());
        } else if (holder.isPresent() && roster.ids().size() == 1) {
            return new Answer(new Reply.Denied("the tree's only node has the name '" + card.name() + "'"), List.of());
        } else if (id == root()) {
            onApplication(card.encode());
        } else {
            take(Protocols.WORLD, List.of(new Effect.Send(root(), new Application(card.encode()))));
        }
        return new Answer(new Reply.Wait(), drain());
    }

    private void onApplication(Payload encoded) {
        String name = Card.decode(encoded).name();
        OptionalInt holder = roster.holderOf(name);
        // The holder is accused first, so that no term has the name twice.
        if (holder.isPresent() && holder.getAsInt() != id) {
            toMonitor(new MembershipInput.Evict(holder.getAsInt()));
        } else if (holder.isPresent() && roster.ids().size() > 1) {
            toMonitor(new MembershipInput.Leave());
        } else if (holder.isPresent()) {
            return;
        }
        applicants.put(name, encoded);
        toMonitor(new Monitor.Applied());
    }

    private Change changeFor(Monitor.Want want) {
        List<Change.Joiner> joined = new ArrayList<>();
        if (want.admits()) {
            applicants.values().forEach(card -> joined.add(new Change.Joiner(roster.nextId() + joined.size(), card)));
        }
        return new Change(roster.term() + 1, List.copyOf(joined), want.lost());
    }

    // Inputs

    @Override
    public List<Output> evict(int node) {
        toMonitor(new MembershipInput.Evict(node));
        return drain();
    }

    @Override
    public void heard(int peer) {
        watch.onHeard(peer);
    }

    @Override
    boolean intercepts(int from, Envelope envelope) {
        Message message = envelope.message();
        if (hasEnded() || !hasStarted) {
            return true;
        } else if (message instanceof ConsensusMessage) {
            toConsensus(new Input.Receive(from, message));
        } else if (envelope.epoch() != roster.term()) {
            // The protocols repeat what matters. Signs of life come often enough to bring the two into one term.
            if (message instanceof MembershipMessage) {
                toConsensus(new Consensus.Meet(from, (int) envelope.epoch()));
            }
        } else if (message instanceof MembershipMessage) {
            toMonitor(new Input.Receive(from, message));
        } else if (message instanceof Application application) {
            onApplication(application.card());
        } else {
            return false;
        }
        return true;
    }

    @Override
    void onHeartbeat() {
        if (!hasStarted) {
            hasStarted = true;
            words.log(
                    Level.INFO,
                    "has " + (roster.term() == 0 ? "founded a" : "joined the") + " tree as " + describe(id));
            toConsensus(new Consensus.Start(roster.term(), roster.ids(), recentAtStart));
            beginTerm(roster.ids(), Ranks.of());
        }
        take(protocols.tick());
        toConsensus(new Input.Tick());
        toMonitor(watch.count(protocols.isPaused()));
    }

    @Override
    void afterInput() {
        // With one voter, that may begin and resume yet another term.
        while (!isRunning && !protocols.isPaused() && !hasEnded()) {
            isRunning = true;
            toConsensus(new Consensus.Trim());
            toMonitor(new Monitor.Resumed());
        }
    }

    @Override
    void beginClosing() {
        toMonitor(new MembershipInput.Leave());
    }

    @Override
    void giveUpClosing() {
        words.log(Level.WARNING, "gives up at its close timeout, though the tree may still count on it");
        endAs("was closed");
    }

    // From machine to machine

    private List<Effect> step(Protocol protocol, Machine machine, Input input) {
        if (hasEnded()) {
            return List.of();
        }
        List<Effect> effects = machine.react(input);
        if (Step.isWorthRecording(input, effects)) {
            take(new Step(id, protocol, Protocols.WORLD, input, effects));
        }
        return effects;
    }

    private void toMonitor(Input input) {
        for (Effect effect : step(Protocol.MONITOR, monitor, input)) {
            if (effect instanceof Monitor.Want want) {
                toConsensus(new Consensus.Propose(changeFor(want)));
            } else if (effect instanceof MembershipEffect.End) {
                endAs(
                        id == root() || standbys().contains(id)
                                ? "hears no majority of the root and its standbys, or none that can go on"
                                : "has lost the root");
            }
        }
    }

    private void toConsensus(Input input) {
        Ranks before = roster.ids();
        int term = roster.term();
        for (Effect effect : step(Protocol.CONSENSUS, consensus, input)) {
            if (effect instanceof Consensus.Changed changed) {
                enter(changed.change());
            } else if (effect instanceof Consensus.Outbid outbid) {
                toMonitor(outbid); // It wants nothing while it pauses, so no term begins within this loop.
            } else if (effect instanceof MembershipEffect.End) {
                endAs(isClosing() ? "was closed" : "was declared lost, or replaced by a process of its name");
            }
        }
        if (roster.term() != term) {
            beginTerm(roster.ids().minus(before), before);
        }
    }

    private void enter(Change change) {
        int oldRoot = Voters.rootOf(roster.ids());
        roster.apply(change);
        reportLost(change.lost());
        List<Member> joined = change.joinedIds().stream()
                .mapToObj(node -> roster.member(node))
                .toList();
        if (!joined.isEmpty()) {
            outputs.add(new Output.Joined(joined));
            joined.forEach(member -> words.log(Level.INFO, "has been joined by " + describe(member.id())));
        }
        if (change.lost().contains(oldRoot)) {
            words.log(Level.INFO, "has " + describe(Voters.rootOf(roster.ids())) + " as its root from now on");
        }
    }

    /** The nodes of the term before are not forgotten yet, because they are still to be told. */
    private void beginTerm(Ranks newPeers, Ranks before) {
        Map<Integer, Payload> contacts = new HashMap<>();
        newPeers.minus(Ranks.of(id))
                .forEach(peer -> contacts.put(peer, roster.card(peer).contact()));
        outputs.add(new Output.Peers(contacts, roster.ids().union(before)));
        applicants.clear();
        isRunning = false;
        toMonitor(new Monitor.Begin(roster.term(), roster.ids()));
        take(protocols.beginTerm());
        watch.beginTerm(protocols.layout());
    }

    private void endAs(String what) {
        toConsensus(new Input.End());
        ending = "node " + id + " " + what;
        if (!isClosing()) {
            reportLost(Ranks.of(id));
        }
        end();
    }

    private String describe(int node) {
        return "node " + node + " ('" + roster.card(node).name() + "')";
    }
}
