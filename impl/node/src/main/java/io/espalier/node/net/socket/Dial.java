package io.espalier.node.net.socket;

import io.espalier.node.net.Endpoint;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.Nullable;

/** One attempt to connect. It ends in one call of either listener, always in a later turn of the loop. */
final class Dial implements EventLoop.Handler {
    private final EventLoop loop;
    private final Consumer<SocketStream> onConnected;
    private final Consumer<Exception> onFailed;
    private @Nullable SocketChannel channel;
    private @Nullable Runnable cancelTimeout;

    /** A {@link java.net.ConnectException} says that the dial was answered, and with a no. */
    Dial(EventLoop loop, Consumer<SocketStream> onConnected, Consumer<Exception> onFailed) {
        this.loop = loop;
        this.onConnected = onConnected;
        this.onFailed = onFailed;
    }

    void start(Endpoint endpoint, Duration timeout) {
        try {
            SocketChannel socket = endpoint instanceof Endpoint.Tcp
                    ? SocketChannel.open()
                    : SocketChannel.open(StandardProtocolFamily.UNIX);
            channel = socket;
            socket.configureBlocking(false);
            boolean isConnected = socket.connect(
                    endpoint instanceof Endpoint.Tcp tcp
                            ? tcp.address()
                            : UnixDomainSocketAddress.of(endpoint.where()));
            loop.register(socket, isConnected ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT, this);
            cancelTimeout = loop.schedule(
                    () -> fail(new SocketTimeoutException("connection timed out after " + timeout.toMillis() + " ms")),
                    timeout);
        } catch (IOException | IllegalArgumentException | UnsupportedOperationException e) {
            // The path or the kind of address may be one that this system does not have.
            fail(e);
        }
    }

    @Override
    public void onReady(int operations) {
        SocketChannel socket = channel;
        try {
            if (socket != null && socket.finishConnect()) {
                SocketStream stream = new SocketStream(loop, socket);
                end();
                onConnected.accept(stream);
            }
        } catch (IOException e) {
            fail(e);
        }
    }

    private void fail(Exception problem) {
        if (channel != null) {
            Sockets.close(channel);
        }
        end();
        loop.execute(() -> onFailed.accept(problem));
    }

    private void end() {
        channel = null;
        if (cancelTimeout != null) {
            cancelTimeout.run();
        }
    }
}
