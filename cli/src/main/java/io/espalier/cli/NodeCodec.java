package io.espalier.cli;

import io.espalier.core.daemon.Envelope;
import io.espalier.core.routing.Address;
import io.espalier.kit.BadInputException;
import io.espalier.kit.WireCodec;
import io.espalier.node.transport.Contact;
import io.espalier.node.transport.Door.Memory;
import io.espalier.node.transport.Door.Tcp;
import io.espalier.node.transport.Door.Unix;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frames;
import io.espalier.node.wire.Handshake;
import io.espalier.node.wire.WireException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Hands the node's wire code to the kit, which may not depend on the node. */
public final class NodeCodec implements WireCodec {
    @Override
    public byte[] intro(long incarnation, boolean chosen, String host, List<Door> doors, String setup) {
        return Frames.encode(new Frame.Intro(incarnation, chosen, contact(host, doors), setup));
    }

    @Override
    public byte[] refusal(String reason) {
        return Frames.encode(new Frame.Refusal(reason));
    }

    @Override
    public byte[] lookup(int node) {
        return Frames.encode(new Frame.Lookup(node));
    }

    @Override
    public byte[] location(int node, String host, List<Door> doors) {
        return Frames.encode(new Frame.Location(node, contact(host, doors)));
    }

    private static Contact contact(String host, List<Door> doors) {
        List<io.espalier.node.transport.Door> own = new ArrayList<>();
        for (Door door : doors) {
            if (door instanceof MemoryDoor memory) {
                own.add(new Memory(memory.network()));
            } else if (door instanceof UnixDoor unix) {
                own.add(new Unix(unix.path()));
            } else if (door instanceof TcpDoor tcp) {
                own.add(new Tcp(tcp.address(), tcp.prefix()));
            }
        }
        return new Contact(host, own);
    }

    @Override
    public byte[] post(Envelope envelope) {
        return Frames.encode(new Frame.Post(envelope));
    }

    @Override
    public Envelope read(byte[] frame, int maxSize) {
        try {
            if (Frames.decode(frame, maxSize) instanceof Frame.Post post) {
                return post.envelope();
            }
            throw new BadInputException("the frame is one between transports, not between protocols");
        } catch (WireException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public Optional<String> objection(byte[] frame, int maxSize) {
        try {
            Frames.decode(frame, maxSize);
            return Optional.empty();
        } catch (WireException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public byte[] hello(Address sender, byte[] nonce) {
        return Handshake.hello(sender, nonce);
    }

    @Override
    public byte[] proof(byte[] secret, boolean ofDialler, byte[] diallerHello, byte[] acceptorHello) {
        return Handshake.proof(Handshake.key(secret), ofDialler, diallerHello, acceptorHello);
    }
}
