package io.espalier.node.net.socket;

import io.espalier.core.node.Envelope;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.FrameWriter;
import java.nio.ByteBuffer;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Where all connections put the slice that they write. A decision for many children is still there for the next. */
final class WriteBuffer {
    /** About what the system's buffer for a fast link takes at once. Then the other sockets have their turn. */
    static final int MOST_BYTES = 2 << 20;

    private final GrowingBuffer memory = new GrowingBuffer(MOST_BYTES);
    private ByteBuffer bytes = memory.get();

    /** The message that is whole at the start of the bytes, if any. */
    private @Nullable Envelope first;

    private int firstLength;

    /** Begins a slice of at most this size. */
    void clear(int mostBytes) {
        if (memory.growTo(mostBytes)) {
            bytes = memory.get();
            first = null;
        }
        bytes.clear().limit(Math.min(mostBytes, bytes.capacity()));
    }

    /** Returns whether the frame is whole in this slice. If not, the writer has the rest. */
    @SuppressWarnings("ReferenceEquality") // Comparing the contents would cost as much as encoding them.
    boolean add(Frame frame, FrameWriter writer) {
        Envelope envelope = bytes.position() == 0 && frame instanceof Frame.Post post ? post.envelope() : null;
        if (envelope != null && envelope == first && firstLength <= bytes.limit()) {
            bytes.position(firstLength);
            return true;
        }
        int length = writer.start(frame);
        boolean isWhole = addRest(writer);
        if (isWhole && envelope != null) {
            first = envelope;
            firstLength = length;
        }
        return isWhole;
    }

    /** Returns whether that was all of the writer's frame. */
    boolean addRest(FrameWriter writer) {
        if (bytes.position() == 0) {
            first = null;
        }
        return writer.writeTo(bytes);
    }

    /** Returns the slice, to be read before any other use of this buffer. */
    ByteBuffer slice() {
        return bytes.flip();
    }

    /** Lets go of the last message, whose payload may be part of a large array. */
    void forget() {
        first = null;
    }
}
