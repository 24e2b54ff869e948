package io.espalier.node.wire;

/** A peer's bytes are not what the wire format allows, or the peer may not join. The connection is closed. */
public final class WireException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public WireException(String message) {
        super(message);
    }
}
