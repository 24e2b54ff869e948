package io.espalier.node.net.socket;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.Nullable;

/** A connected socket that never blocks, and keeps what it cannot write yet. It is touched only in the loop. */
final class SocketStream implements EventLoop.Handler, Consumer<ByteBuffer> {
    /** Then the other sockets have their turn. */
    private static final int READS_PER_TURN = 8;

    /** Who hears of the stream. Only {@link #onProblem} can come from within a write. */
    interface Listener {
        /** The bytes are there only during the call. */
        void onBytes(ByteBuffer bytes);

        void onEndOfInput();

        /** The socket has taken all that was written, after {@link #awaitRoom} or after it could not. */
        void onRoom();

        void onProblem(Throwable problem);
    }

    final SocketAddress near;
    final SocketAddress far;

    private final EventLoop loop;
    private final SocketChannel channel;
    private final Queue<ByteBuffer> unwritten = new ArrayDeque<>();
    private @Nullable SelectionKey key;
    private @Nullable Listener listener;
    private boolean awaitsRoom;
    private boolean isClosed;
    private boolean wasUsed;

    @SuppressWarnings("nullness:assignment") // A connected channel has both addresses.
    SocketStream(EventLoop loop, SocketChannel channel) throws IOException {
        this.loop = loop;
        this.channel = channel;
        this.near = channel.getLocalAddress();
        this.far = channel.getRemoteAddress();
        channel.configureBlocking(false);
        if (far instanceof InetSocketAddress) {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        }
    }

    void start(Listener reader) throws IOException {
        listener = reader;
        key = loop.register(channel, OP_READ, this);
    }

    boolean isTcp() {
        return far instanceof InetSocketAddress;
    }

    boolean isClosed() {
        return isClosed;
    }

    @Override
    public void onReady(int operations) {
        Listener reader = listener;
        if (reader == null) {
            return;
        }
        try {
            // First, because the last bytes of a peer that has gone would be lost with a write that fails.
            if ((operations & OP_READ) != 0) {
                read(reader);
            }
            if ((operations & OP_WRITE) != 0 && !isClosed && flush()) {
                setAwaitsRoom(false);
                reader.onRoom();
            }
        } catch (IOException | RuntimeException | Error problem) {
            reader.onProblem(problem);
        }
    }

    private void read(Listener reader) throws IOException {
        for (int reads = 0; reads < READS_PER_TURN && !isClosed; reads++) {
            ByteBuffer bytes = loop.readBuffer.get();
            int count = channel.read(bytes.clear());
            if (count > 0) {
                wasUsed = true;
                reader.onBytes(bytes.flip());
            } else if (count < 0) {
                reader.onEndOfInput();
            }
            if (count < bytes.capacity()) {
                return;
            }
            loop.readBuffer.growTo(2 * count);
        }
    }

    /** Takes all these bytes, and keeps no hold on the buffer. */
    @Override
    public void accept(ByteBuffer bytes) {
        if (isClosed) {
            return;
        }
        wasUsed = true;
        try {
            if (unwritten.isEmpty()) {
                channel.write(bytes);
            }
        } catch (IOException broken) {
            fail(broken);
            return;
        }
        if (bytes.hasRemaining()) {
            unwritten.add(ByteBuffer.allocate(bytes.remaining()).put(bytes).flip());
            awaitRoom();
        }
    }

    /** Returns whether nothing is left. */
    private boolean flush() throws IOException {
        for (ByteBuffer first = unwritten.peek(); first != null; first = unwritten.peek()) {
            wasUsed |= channel.write(first) > 0;
            if (first.hasRemaining()) {
                return false;
            }
            unwritten.remove();
        }
        return true;
    }

    /** Has the listener hear of room in a later turn. */
    void awaitRoom() {
        setAwaitsRoom(true);
    }

    boolean awaitsRoom() {
        return awaitsRoom;
    }

    boolean hasUnwritten() {
        return !unwritten.isEmpty();
    }

    private void setAwaitsRoom(boolean awaits) {
        SelectionKey own = key;
        if (own != null && !isClosed && awaits != awaitsRoom) {
            awaitsRoom = awaits;
            own.interestOps(awaits ? OP_READ | OP_WRITE : OP_READ);
            loop.wakeIfSelecting();
        }
    }

    /** Returns whether any byte has passed since the last call. */
    boolean pollUsed() {
        boolean any = wasUsed;
        wasUsed = false;
        return any;
    }

    void endOutput() {
        try {
            if (!isClosed) {
                channel.shutdownOutput();
            }
        } catch (IOException broken) {
            fail(broken);
        }
    }

    private void fail(IOException problem) {
        if (listener != null) {
            listener.onProblem(problem);
        }
    }

    /** Drops what is unwritten. A reset tells a peer over TCP that this process has not exited. */
    void close(boolean withReset) {
        try {
            if (withReset && isTcp() && !isClosed) {
                channel.setOption(StandardSocketOptions.SO_LINGER, 0);
            }
        } catch (IOException alreadyReset) {
            // Some systems take no option on a socket that is broken.
        }
        isClosed = true;
        unwritten.clear();
        Sockets.close(channel);
    }
}
