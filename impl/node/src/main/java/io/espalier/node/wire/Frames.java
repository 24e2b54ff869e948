package io.espalier.node.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Whole frames as arrays, length first, for those who have no connection. */
public final class Frames {
    private Frames() {}

    public static byte[] encode(Frame frame) {
        FrameWriter writer = new FrameWriter();
        ByteBuffer all = ByteBuffer.allocate(writer.start(frame));
        writer.writeTo(all);
        return all.array();
    }

    /** Reads a frame from a tree of at most {@code size} nodes, or throws a {@link WireException}. */
    public static Frame decode(byte[] bytes, int size) {
        if (bytes.length < Wire.LENGTH_BYTES || ByteBuffer.wrap(bytes).getInt() != bytes.length - Wire.LENGTH_BYTES) {
            throw new WireException("malformed frame: its length is not that of the rest");
        }
        return FrameReader.read(Arrays.copyOfRange(bytes, Wire.LENGTH_BYTES, bytes.length), size);
    }
}
