package io.espalier.node.net.socket;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.routing.Address;
import io.espalier.node.net.Addresses;
import io.espalier.node.net.Choice;
import io.espalier.node.net.DialPlan;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.PeerInfo;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.FrameDecoder;
import io.espalier.node.wire.Frames;
import io.espalier.node.wire.WireException;
import java.io.ByteArrayOutputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.checkerframework.checker.nullness.qual.Nullable;

/** What peers offer, which way leads to each, and what last went wrong in reaching them. Thread-safe. */
final class AddressBook {
    private final SocketSettings settings;
    private final MemoryBridge memory;
    private final Map<Integer, DialPlan> plans = new ConcurrentHashMap<>();
    private final Map<Integer, String> inUse = new ConcurrentHashMap<>();
    private final Map<Integer, String> troubles = new ConcurrentHashMap<>();
    private volatile PeerInfo own;

    AddressBook(SocketSettings settings, PeerInfo own, MemoryBridge memory) {
        this.settings = settings;
        this.own = own;
        this.memory = memory;
    }

    PeerInfo own() {
        return own;
    }

    /** Adds to this node's offer, which nobody may have seen yet. */
    void offer(List<? extends Endpoint> more) {
        List<Endpoint> all = new ArrayList<>(own.endpoints());
        all.addAll(more);
        own = new PeerInfo(
                own.host(),
                all.stream().distinct().limit(PeerInfo.MOST_ENDPOINTS).toList());
    }

    /** Returns the address that the user gave for the root or for a foreign head. */
    @Nullable
    InetSocketAddress givenFor(int peer) {
        if (peer < 0) {
            return settings.heads()
                    .get(Address.ofPeer(peer, settings.setup().family()).family());
        }
        return settings.isDirectory(peer) ? settings.root() : null;
    }

    /** Returns null until the peer's offer is known. */
    @Nullable
    DialPlan planFor(int peer) {
        DialPlan known = plans.get(peer);
        PeerInfo shared = known != null ? null : memory.infoOf(peer);
        return shared == null ? known : add(peer, shared);
    }

    /** A process keeps its offer for life, so hearing it again leaves what was learnt about its endpoints. */
    DialPlan add(int peer, PeerInfo info) {
        return plans.computeIfAbsent(
                peer,
                unused -> DialPlan.of(
                        settings.describe(settings.self()), own, settings.describe(peer), info, givenFor(peer)));
    }

    /** This is called only in the loop, and only for a peer whose offer is known. */
    DialPlan update(int peer, UnaryOperator<DialPlan> change) {
        DialPlan changed = change.apply(Optional.ofNullable(plans.get(peer)).orElseThrow());
        plans.put(peer, changed);
        return changed;
    }

    void noteConnection(int peer, @Nullable Connection connection) {
        if (connection == null) {
            inUse.remove(peer);
        } else {
            inUse.put(peer, connection.transport());
            troubles.remove(peer);
        }
    }

    /** Returns whether a proxy may stand between the two ends. Only an address that the user gave can lead to one. */
    boolean mayBeProxied(Connection connection) {
        InetSocketAddress farEnd = connection.remoteAddress();
        DialPlan plan = plans.get(connection.peer());
        return farEnd != null
                && (settings.isDirectory(settings.self()) || settings.isDirectory(connection.peer()))
                && (plan == null || !own.isDirect(plan.info(), farEnd, connection.wasDialled()));
    }

    Choice choice(int peer) {
        DialPlan plan = planFor(peer);
        return plan == null ? Choice.unknown(settings.describe(peer)) : plan.choice(inUse.get(peer));
    }

    /** Returns one location frame for each of these nodes whose offer is known. */
    Payload export(Ranks nodes) {
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        for (int node : nodes) {
            DialPlan plan = planFor(node);
            if (plan != null) {
                frames.writeBytes(Frames.encode(new Frame.Location(node, plan.info())));
            }
        }
        return Payload.wrap(frames.toByteArray());
    }

    void learn(Payload contacts) {
        FrameDecoder decoder =
                new FrameDecoder(contacts.size(), settings.setup().maxSize());
        for (ByteBuffer frames = contacts.view(); frames.hasRemaining(); ) {
            if (decoder.take(frames) instanceof Frame.Location location) {
                add(location.node(), location.info());
            }
        }
    }

    /** Returns an offer as it stands on a card: a location frame for node 0, as the process has no id yet. */
    static Payload contactOf(PeerInfo info) {
        return Payload.wrap(Frames.encode(new Frame.Location(0, info)));
    }

    /** Throws a {@link WireException} unless it is one. */
    static PeerInfo offerIn(Payload contact) {
        if (Frames.decode(contact.toArray(), 1) instanceof Frame.Location location) {
            return location.info();
        }
        throw new WireException("a card must hold a location");
    }

    void forget(IntPredicate isGone) {
        for (Map<Integer, ?> byPeer : List.<Map<Integer, ?>>of(plans, inUse, troubles)) {
            byPeer.keySet().removeIf(peer -> isGone.test(peer));
        }
    }

    void noteNotJoined(int peer) {
        troubles.put(peer, "node " + peer + " has not joined the root at " + Addresses.text(settings.root()));
    }

    /** {@code where} reads as "at ENDPOINT: WHY". */
    void noteTrouble(int peer, String where) {
        troubles.put(peer, "node " + settings.self() + " cannot reach " + settings.describe(peer) + " " + where);
    }

    Optional<String> trouble(int peer) {
        DialPlan plan = planFor(peer);
        if (plan != null && plan.endpoints().isEmpty()) {
            return Optional.of(plan.selection().explain());
        } else if (plan != null && plan.isInMemory()) {
            return memory.trouble(peer);
        }
        // A node that has not joined can reach nobody, for the reason that it cannot reach the root.
        String ofRoot = settings.setup().isNamed() || settings.self() == ROOT || plans.containsKey(ROOT)
                ? null
                : troubles.get(ROOT);
        return Optional.ofNullable(ofRoot != null ? ofRoot : troubles.get(peer));
    }
}
