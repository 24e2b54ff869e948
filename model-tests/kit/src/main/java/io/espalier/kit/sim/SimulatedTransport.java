package io.espalier.kit.sim;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.machine.Terms;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Envelope;
import io.espalier.core.routing.Address;
import io.espalier.core.term.Card;
import io.espalier.core.term.Reply;
import io.espalier.kit.BadInputException;
import io.espalier.kit.check.LifeChecker;
import io.espalier.kit.check.Situation;
import io.espalier.node.net.Choice;
import io.espalier.node.net.Transport;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.checkerframework.checker.nullness.qual.Nullable;

/** One process's end of the simulated {@link Network}. */
final class SimulatedTransport implements Transport {
    private static final int MOST_IN_FLIGHT = 200_000;
    private static final String BEAT = Terms.kindOf(MembershipMessage.Beat.class);

    /** A connection joins two processes, so what was sent to one never reaches the next at its address. */
    record Content(Envelope envelope, SimulatedTransport sender, SimulatedTransport receiver) {}

    final int index;
    final Address self;
    final LifeChecker life;
    private final Simulator simulator;
    private final IntFunction<SimulatedTransport> processes;
    private final Runnable onClosed;

    /** By index: the process with which the handshake has been passed. */
    private final @Nullable SimulatedTransport[] met;

    /** The indices at which the latest handshake has failed. */
    private final BitSet refused = new BitSet();

    private final boolean isNamed;

    /** In a named tree: the index of each id that the node has told of, or has heard from. */
    private final Map<Integer, Integer> places = new HashMap<>();

    /** The process has died on a host that stays up. */
    boolean isKilled;

    private @Nullable Listener listener;
    private boolean closed;

    /** {@code processes} gives the current one at each index. */
    SimulatedTransport(
            int index,
            Address self,
            Simulator simulator,
            IntFunction<SimulatedTransport> processes,
            Runnable onClosed) {
        this.onClosed = onClosed;
        this.index = index;
        this.self = self;
        this.isNamed = simulator.topology.setup().isNamed();
        this.life = new LifeChecker(self);
        this.simulator = simulator;
        this.processes = processes;
        this.met = new SimulatedTransport[simulator.topology.nodes()];
    }

    boolean isClosed() {
        return closed;
    }

    /** Returns the number by which this node knows the other. */
    int peerNumber(SimulatedTransport other) {
        return other.self.asPeerOf(self.family());
    }

    @SuppressWarnings("ReferenceEquality") // It must be the very process.
    boolean hasMet(SimulatedTransport other) {
        return met[other.index] == other;
    }

    /** Runs the handshake, in which each end may refuse the other. {@code lost} is whom the other takes for lost. */
    void dial(SimulatedTransport other, Ranks lost) {
        Listener own = listener;
        Listener theirs = other.listener;
        if (own == null || theirs == null) {
            throw new IllegalStateException("only processes that have started can meet");
        }
        int peer = peerNumber(other);
        int me = other.peerNumber(this);
        Optional<String> refusal = theirs.admit(me, own.identity(peer), false);
        refused.set(other.index);
        if (refusal.isEmpty()) {
            if (peer == ROOT && !isNamed) {
                other.life.admitted(life);
            }
            // What a dead process has sent may still arrive, but it reads no answer.
            if (closed || own.admit(peer, theirs.identity(me), true).isEmpty()) {
                met[other.index] = other;
                other.met[index] = this;
                refused.clear(other.index);
                other.refused.clear(index);
            }
            return;
        }
        simulator.reached.add(Situation.REFUSAL);
        if (peer == ROOT) {
            other.life.refused(life, lost.contains(self.node()), refusal.get());
        }
        if (!closed && simulator.isRunning(index)) {
            simulator.observer.say(index, self.describeTo(0) + " is refused: " + refusal.get());
            own.onRefused(peer, refusal.get());
            if (peer == ROOT) {
                life.toldOfRefusal(closed);
            }
        }
    }

    void deliver(Content content) {
        if (isNamed) {
            places.put(content.sender().self.node(), content.sender().index);
        } else {
            life.receiving(content.sender().life);
        }
        if (listener != null) {
            listener.onMessage(peerNumber(content.sender()), content.envelope());
        }
    }

    @Override
    public void start(Listener started) {
        listener = started;
    }

    @Override
    public void send(List<Integer> peers, Envelope envelope) {
        String kind = envelope.message() instanceof MembershipMessage.Beat
                ? BEAT
                : Terms.kindOf(envelope.message().getClass());
        for (int peer : peers) {
            int to = indexOf(peer);
            if (simulator.network.size() == MOST_IN_FLIGHT) {
                throw new BadInputException(
                        "the schedule puts more than " + MOST_IN_FLIGHT + " messages in flight at once");
            } else if (!closed && isAt(peer, to) && !simulator.isCrashed(to)) {
                Content content = new Content(envelope, this, processes.apply(to));
                simulator.network.send(index, to, content, kind, "", 0, simulator.now());
            }
        }
    }

    static Payload contactOf(int index) {
        return Payload.wrap(new byte[] {(byte) index});
    }

    Reply apply(Card card) {
        return listener == null ? new Reply.Wait() : listener.apply(card);
    }

    @Override
    public void setPeers(Map<Integer, Payload> contacts, Ranks kept) {
        places.keySet().removeIf(peer -> !kept.contains(peer));
        contacts.forEach((peer, contact) -> places.put(peer, Byte.toUnsignedInt(contact.toArray()[0])));
    }

    /** In a named tree, another process or none may be at the peer's address. */
    private boolean isAt(int peer, int place) {
        return !isNamed || (place >= 0 && processes.apply(place).self.node() == peer);
    }

    int indexOf(int peer) {
        if (isNamed) {
            return peer == self.node() ? index : places.getOrDefault(peer, -1);
        }
        return self.family() == 0 && peer >= 0 ? peer : simulator.topology.index(Address.ofPeer(peer, self.family()));
    }

    @Override
    public Optional<String> trouble(int peer) {
        int other = indexOf(peer);
        boolean unreachable =
                !isAt(peer, other) || processes.apply(other).closed || refused.get(other) || isCutFrom(other);
        return unreachable
                ? Optional.of(Address.ofPeer(peer, self.family()).describeTo(self.family()) + " cannot be reached")
                : Optional.empty();
    }

    boolean isCutFrom(int other) {
        return simulator.network.isCut(index, other) || simulator.network.isCut(other, index);
    }

    /** A crash takes the host with it, which then says nothing. */
    @Override
    public boolean hasExited(int peer) {
        int other = indexOf(peer);
        if (other < 0) {
            return false;
        } else if (isNamed) {
            SimulatedTransport there = processes.apply(other);
            boolean isGone = there.self.node() == peer
                    ? there.isKilled || (there.closed && !simulator.isCrashed(other))
                    : there.self.node() > peer && !simulator.isCrashed(other);
            return isGone && !isCutFrom(other) && !simulator.network.carries(other, index);
        }
        SimulatedTransport known = met[other];
        return (known == null ? processes.apply(other) : known).closed
                && !simulator.isCrashed(other)
                && !isCutFrom(other)
                && !simulator.network.carries(other, index);
    }

    @Override
    public Payload contacts(Ranks nodes) {
        return Payload.EMPTY;
    }

    @Override
    public void learn(Payload contacts) {
        // An id is all the address that a node has here.
    }

    @Override
    public void reset(int peer) {
        // There is no connection that could have died.
    }

    @Override
    public Choice choice(int peer) {
        return new Choice("memory", "the simulator carries all messages");
    }

    /** What has been sent stays in flight. */
    @Override
    public CompletableFuture<Void> close(Duration patience) {
        closed = true;
        onClosed.run();
        return CompletableFuture.<Void>completedFuture(null);
    }
}
