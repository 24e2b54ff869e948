package io.espalier.node.tcp;

import static io.espalier.core.Tree.ROOT;
import static io.netty.util.NetUtil.toSocketAddressString;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.routing.Address;
import io.espalier.node.transport.Approach;
import io.espalier.node.transport.Choice;
import io.espalier.node.transport.Contact;
import io.espalier.node.transport.MemoryTransport;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.FrameReader;
import io.espalier.node.wire.FrameWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.checkerframework.checker.nullness.qual.Nullable;

/** What peers offer, which way leads to each, and what last went wrong in reaching them. Thread-safe. */
final class AddressBook {
    private final SocketSettings settings;
    private final Contact own;
    private final @Nullable MemoryTransport memory;
    private final Map<Integer, Approach> approaches = new ConcurrentHashMap<>();
    private final Map<Integer, String> inUse = new ConcurrentHashMap<>();
    private final Map<Integer, String> troubles = new ConcurrentHashMap<>();

    AddressBook(SocketSettings settings, Contact own, @Nullable MemoryTransport memory) {
        this.settings = settings;
        this.own = own;
        this.memory = memory;
    }

    Contact own() {
        return own;
    }

    /** Returns the address that the user gave for the root or for a foreign head. */
    @Nullable
    InetSocketAddress givenFor(int peer) {
        if (peer < 0) {
            return settings.heads()
                    .get(Address.ofPeer(peer, settings.setup().family()).family());
        }
        return peer == ROOT ? settings.root() : null;
    }

    /** Returns null until the peer's offer is known. */
    @Nullable
    Approach approachTo(int peer) {
        Approach known = approaches.get(peer);
        Contact shared = known != null || memory == null ? null : memory.contactOf(peer);
        return shared == null ? known : add(peer, shared);
    }

    /** A process keeps its offer for life, so hearing it again leaves what was learnt about its doors. */
    Approach add(int peer, Contact contact) {
        return approaches.computeIfAbsent(
                peer,
                unused -> Approach.of(
                        settings.describe(settings.self()), own, settings.describe(peer), contact, givenFor(peer)));
    }

    /** Only the transport's thread calls this, and only for a peer whose offer is known. */
    Approach update(int peer, UnaryOperator<Approach> change) {
        Approach changed =
                change.apply(Optional.ofNullable(approaches.get(peer)).orElseThrow());
        approaches.put(peer, changed);
        return changed;
    }

    void noteCarrier(int peer, @Nullable Connection carrier) {
        if (carrier == null) {
            inUse.remove(peer);
        } else {
            inUse.put(peer, carrier.transport());
            troubles.remove(peer);
        }
    }

    Choice choice(int peer) {
        Approach approach = approachTo(peer);
        return approach == null ? Choice.unknown(settings.describe(peer)) : approach.choice(inUse.get(peer));
    }

    /** Returns one location frame for each of these nodes whose offer is known. */
    Payload export(Ranks nodes) {
        ByteBuf frames = Unpooled.buffer();
        for (int node : nodes) {
            Approach approach = approachTo(node);
            if (approach != null) {
                FrameWriter.write(new Frame.Location(node, approach.contact()), frames);
            }
        }
        Payload contacts = Payload.wrap(ByteBufUtil.getBytes(frames));
        frames.release();
        return contacts;
    }

    void learn(Payload contacts) {
        ByteBuf frames = Unpooled.wrappedBuffer(contacts.toArray());
        while (frames.isReadable()) {
            Frame frame = FrameReader.read(
                    frames.readSlice(frames.readInt()), settings.setup().maxSize());
            if (frame instanceof Frame.Location location) {
                add(location.node(), location.contact());
            }
        }
    }

    void noteNotJoined(int peer) {
        troubles.put(peer, "node " + peer + " has not joined the root at " + toSocketAddressString(settings.root()));
    }

    /** {@code where} reads as "at DOOR: WHY". */
    void noteTrouble(int peer, String where) {
        troubles.put(peer, "node " + settings.self() + " cannot reach " + settings.describe(peer) + " " + where);
    }

    Optional<String> trouble(int peer) {
        Approach approach = approachTo(peer);
        if (approach != null && approach.doors().isEmpty()) {
            return Optional.of(approach.selection().explain());
        } else if (approach != null && approach.isInMemory() && memory != null) {
            return memory.trouble(peer);
        }
        return Optional.ofNullable(troubles.get(peer));
    }
}
