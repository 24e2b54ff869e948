package io.espalier.node.net.socket;

import java.nio.ByteBuffer;

/** Direct memory for a socket's calls. It grows with the messages, so that a node with small ones stays small. */
final class GrowingBuffer {
    static final int LEAST_BYTES = 32 << 10;

    private ByteBuffer bytes = ByteBuffer.allocateDirect(LEAST_BYTES);
    private int mostBytes;

    GrowingBuffer(int mostBytes) {
        this.mostBytes = mostBytes;
    }

    ByteBuffer get() {
        return bytes;
    }

    /** Returns whether it is now another, larger buffer. */
    boolean growTo(int capacity) {
        if (capacity <= bytes.capacity() || bytes.capacity() == mostBytes) {
            return false;
        }
        try {
            bytes = ByteBuffer.allocateDirect(Math.min(capacity, mostBytes));
            return true;
        } catch (OutOfMemoryError overLimit) {
            mostBytes = bytes.capacity(); // A small buffer only takes more calls.
            return false;
        }
    }
}
