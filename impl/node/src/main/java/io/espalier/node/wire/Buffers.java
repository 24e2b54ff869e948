package io.espalier.node.wire;

import java.nio.ByteBuffer;

/** Collecting a fixed number of bytes from a stream that comes in pieces. */
final class Buffers {
    private Buffers() {}

    /** Moves as many bytes as both have, and returns whether the target is full. */
    static boolean fill(ByteBuffer target, ByteBuffer source) {
        int count = Math.min(target.remaining(), source.remaining());
        target.put(source.slice(source.position(), count));
        source.position(source.position() + count);
        return !target.hasRemaining();
    }
}
