package io.espalier.node.tcp;

import static io.espalier.core.Tree.ROOT;
import static io.netty.util.NetUtil.toSocketAddressString;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import io.espalier.core.routing.Address;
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
import org.checkerframework.checker.nullness.qual.Nullable;

/** Where peers listen, and what last went wrong in reaching them. Thread-safe. */
final class AddressBook {
    private final TcpSettings settings;
    private final Map<Integer, InetSocketAddress> learned = new ConcurrentHashMap<>();
    private final Map<Integer, String> troubles = new ConcurrentHashMap<>();

    AddressBook(TcpSettings settings) {
        this.settings = settings;
    }

    /** What the user gave beats what a head says of itself, which may be behind a relay. */
    @Nullable
    InetSocketAddress addressOf(int peer) {
        if (peer < 0) {
            return settings.heads()
                    .get(Address.ofPeer(peer, settings.setup().family()).family());
        }
        return peer == ROOT ? settings.root() : learned.get(peer);
    }

    void add(int peer, InetSocketAddress address) {
        learned.put(peer, address);
    }

    void met(int peer, InetSocketAddress address) {
        add(peer, address);
        troubles.remove(peer);
    }

    /** Returns one location frame for each of these nodes whose address is known. */
    Payload export(Ranks nodes) {
        ByteBuf frames = Unpooled.buffer();
        for (int node : nodes) {
            InetSocketAddress address = learned.get(node);
            if (address != null) {
                FrameWriter.write(new Frame.Location(node, address), frames);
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
                add(location.node(), location.address());
            }
        }
    }

    /** The reason matters only if the address is known. */
    void noteTrouble(int peer, String why) {
        InetSocketAddress address = addressOf(peer);
        troubles.put(
                peer,
                address == null
                        ? "node " + peer + " has not joined the root at " + toSocketAddressString(settings.root())
                        : "node " + settings.self() + " cannot reach " + settings.describe(peer) + " at "
                                + toSocketAddressString(address) + ": " + why);
    }

    Optional<String> trouble(int peer) {
        return Optional.ofNullable(troubles.get(peer));
    }
}
