package io.espalier.node.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** Whole frames as arrays, length first, for tools that have no connection. */
public final class Frames {
    private Frames() {}

    public static byte[] encode(Frame frame) {
        return ByteBufUtil.getBytes(FrameWriter.write(frame, Unpooled.buffer()));
    }

    /** Reads a frame from a tree of at most {@code size} nodes, or throws a {@link WireException}. */
    public static Frame decode(byte[] bytes, int size) {
        ByteBuf in = Unpooled.wrappedBuffer(bytes);
        if (bytes.length < Wire.LENGTH_BYTES || in.readInt() != in.readableBytes()) {
            throw new WireException("malformed frame: its length is not that of the rest");
        }
        return FrameReader.read(in, size);
    }
}
