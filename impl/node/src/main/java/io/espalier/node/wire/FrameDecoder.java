package io.espalier.node.wire;

import java.nio.ByteBuffer;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Turns a stream into {@link Frame}s. Each is read into one array, of which its payloads are parts, so a result is in
 * memory once. The array is made on the word of the frame's length, so this belongs behind the {@link Handshake}.
 */
public final class FrameDecoder {
    private final int frameLimit;
    private final int maxSize;
    private long length;
    private int lengthBytes;
    private byte @Nullable [] frame;
    private int filled;

    /** It takes frames of at most {@code frameLimit} bytes, from a tree of at most {@code maxSize} nodes. */
    public FrameDecoder(int frameLimit, int maxSize) {
        this.frameLimit = frameLimit;
        this.maxSize = maxSize;
    }

    /**
     * Takes bytes up to the end of the current frame, and returns that frame if it is whole.
     *
     * @throws WireException if it is malformed. Then nobody knows where the next frame starts.
     */
    public @Nullable Frame take(ByteBuffer in) {
        byte[] array = frame;
        if (array == null) {
            if (lengthBytes == 0 && in.remaining() >= Wire.LENGTH_BYTES) {
                length = Integer.toUnsignedLong(in.getInt());
                lengthBytes = Wire.LENGTH_BYTES;
            }
            for (; lengthBytes < Wire.LENGTH_BYTES; lengthBytes++) {
                if (!in.hasRemaining()) {
                    return null;
                }
                length = (length << Byte.SIZE) | Byte.toUnsignedInt(in.get());
            }
            if (length > frameLimit) {
                throw new WireException("malformed frame: its length of " + length + " exceeds " + frameLimit);
            }
            array = new byte[(int) length];
            frame = array;
        }
        int count = Math.min(in.remaining(), array.length - filled);
        in.get(array, filled, count);
        filled += count;
        if (filled < array.length) {
            return null;
        }
        frame = null;
        length = 0;
        lengthBytes = 0;
        filled = 0;
        return FrameReader.read(array, maxSize);
    }
}
