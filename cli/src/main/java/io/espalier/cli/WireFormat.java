package io.espalier.cli;

import io.espalier.core.daemon.Envelope;
import io.espalier.kit.BadInputException;
import io.espalier.kit.driver.Adapter;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frames;
import io.espalier.node.wire.WireException;

/** Lends the node's wire format to the kit. Only the command depends on both. */
public final class WireFormat implements Adapter.Wire {
    @Override
    public byte[] encode(Envelope envelope) {
        return Frames.encode(new Frame.Post(envelope));
    }

    @Override
    public Envelope decode(byte[] frame, int size) {
        try {
            if (Frames.decode(frame, size) instanceof Frame.Post post) {
                return post.envelope();
            }
            throw new BadInputException("the frame is one between transports, not between protocols");
        } catch (WireException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }
}
