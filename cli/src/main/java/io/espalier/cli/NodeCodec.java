package io.espalier.cli;

import io.espalier.core.daemon.Envelope;
import io.espalier.core.routing.Address;
import io.espalier.kit.BadInputException;
import io.espalier.kit.WireCodec;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frames;
import io.espalier.node.wire.Handshake;
import io.espalier.node.wire.WireException;
import java.net.InetSocketAddress;
import java.util.Optional;

/** Hands the node's wire code to the kit, which may not depend on the node. */
public final class NodeCodec implements WireCodec {
    @Override
    public byte[] intro(long incarnation, InetSocketAddress address, String setup) {
        return Frames.encode(new Frame.Intro(incarnation, address, setup));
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
    public byte[] location(int node, InetSocketAddress address) {
        return Frames.encode(new Frame.Location(node, address));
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
