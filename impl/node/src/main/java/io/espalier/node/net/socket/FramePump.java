package io.espalier.node.net.socket;

import io.espalier.node.wire.Frame;
import io.espalier.node.wire.FrameWriter;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Writes one connection's frames, one after another. It encodes a slice only when the socket has room for it, so a result
 * costs no copy however many peers it goes to. It is touched only in the loop.
 */
final class FramePump implements Runnable {
    /** Where messages wait until the socket can take them, and where their bytes go. */
    interface Owner {
        @Nullable
        Frame poll();

        /** The pump has taken all that there was. */
        void onDrained();

        void write(ByteBuffer slice);

        void onProblem(Throwable problem);
    }

    private final SocketStream stream;
    private final EventLoop loop;
    private final Owner owner;

    /** The connection's own frames, which go ahead of the next message. */
    private final Queue<Frame> own = new ArrayDeque<>();

    private final FrameWriter writer = new FrameWriter();

    /** What the socket does not take of a slice must be copied, so slices grow only while it takes them whole. */
    private int sliceBytes = GrowingBuffer.LEAST_BYTES;

    private boolean isInMidFrame;
    private boolean due;
    private boolean finishing;
    private boolean finished;

    FramePump(SocketStream stream, EventLoop loop, Owner owner) {
        this.stream = stream;
        this.loop = loop;
        this.owner = owner;
    }

    void write(Frame frame) {
        if (!finishing) {
            own.add(frame);
            run();
        }
    }

    /** Takes no more from the source, and ends the output after the frames that it has. */
    void finish() {
        if (!finishing) {
            finishing = true;
            run();
        }
    }

    void runLater() {
        if (!due) {
            loop.writeLater(this);
            due = true;
        }
    }

    /** Writes one slice, if the peer keeps up. This is the back-pressure: the rest stays at the source. */
    @Override
    public void run() {
        due = false;
        if (finished || stream.awaitsRoom() || stream.isClosed()) {
            return;
        }
        boolean drained;
        try {
            drained = fill(loop.writeBuffer);
            ByteBuffer slice = loop.writeBuffer.slice();
            if (slice.hasRemaining()) {
                owner.write(slice);
            }
        } catch (RuntimeException | Error problem) {
            // A slice may be missing, so nothing more can follow on this stream.
            finished = true;
            stream.endOutput();
            loop.execute(() -> owner.onProblem(problem)); // This may be within a call of the node's.
            return;
        }
        if (stream.hasUnwritten()) {
            sliceBytes = Math.max(sliceBytes / 2, GrowingBuffer.LEAST_BYTES);
        } else if (!drained) {
            sliceBytes = Math.min(2 * sliceBytes, WriteBuffer.MOST_BYTES);
        }
        if (!drained) {
            stream.awaitRoom();
        } else if (!finishing) {
            owner.onDrained();
        } else if (!stream.hasUnwritten()) {
            finished = true;
            stream.endOutput();
        }
    }

    /** Returns whether nothing is left to write. */
    private boolean fill(WriteBuffer buffer) {
        buffer.clear(sliceBytes);
        isInMidFrame = isInMidFrame && !buffer.addRest(writer);
        while (!isInMidFrame) {
            Frame frame = own.isEmpty() && !finishing ? owner.poll() : own.poll();
            if (frame == null) {
                return true;
            }
            isInMidFrame = !buffer.add(frame, writer);
        }
        return false;
    }

    /** Returns whether the socket has yet to take some of a frame. */
    boolean hasUnwritten() {
        return isInMidFrame || !own.isEmpty() || stream.hasUnwritten();
    }
}
