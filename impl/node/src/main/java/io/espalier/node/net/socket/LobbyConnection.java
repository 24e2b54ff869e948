package io.espalier.node.net.socket;

import io.espalier.node.wire.Frame;
import io.espalier.node.wire.FrameDecoder;
import io.espalier.node.wire.Frames;
import io.espalier.node.wire.Handshake;
import io.espalier.node.wire.RecordBuffers;
import io.espalier.node.wire.SecureStream;
import io.espalier.node.wire.Wire;
import io.espalier.node.wire.WireException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** A {@link Lobby}'s connection to a seed, or one from a process that has it as a seed. Questions and replies alternate. */
final class LobbyConnection implements SocketStream.Listener, SecureStream.Reader {
    /** Stands for the seed of a connection that the other end has dialled. */
    static final int ACCEPTED = -1;

    private final Lobby lobby;
    private final SocketStream socket;
    private final int seed;
    private final SecureStream stream;
    private final FrameDecoder decoder;
    private Runnable cancelTimeout = () -> {};

    // The stream keeps this object, but calls it only after start.
    @SuppressWarnings({"nullness:argument", "nullness:assignment"})
    LobbyConnection(Lobby lobby, SocketStream socket, int seed) {
        SocketSettings settings = lobby.settings;
        this.lobby = lobby;
        this.socket = socket;
        this.seed = seed;
        this.decoder = new FrameDecoder(Wire.frameLimit(0), settings.setup().idLimit());
        Handshake handshake = new Handshake(
                settings.secret(),
                settings.name(),
                settings::isPeer,
                seed == ACCEPTED ? Handshake.ANYONE : Handshake.SEED,
                LocalHost.NAME);
        this.stream = new SecureStream(handshake, settings.tls(), socket, this);
    }

    void start() {
        expectMore();
        try {
            socket.start(this);
            stream.start(socket.near, socket.far);
        } catch (IOException | RuntimeException problem) {
            onProblem(problem);
        }
    }

    /** A frozen seed must not be waited for alone: another process may have taken its address since. */
    private void expectMore() {
        cancelTimeout.run();
        cancelTimeout = lobby.loop.schedule(() -> fail("it does not answer"), lobby.settings.handshakeTimeout());
    }

    InetAddress localAddress() {
        return ((InetSocketAddress) socket.near).getAddress();
    }

    void write(Frame frame) {
        if (!socket.isClosed()) {
            stream.write(ByteBuffer.wrap(Frames.encode(frame)));
        }
    }

    void fail(String why) {
        cancelTimeout.run();
        socket.close(false);
        lobby.onClosed(this, seed, why);
    }

    @Override
    public void onBytes(ByteBuffer bytes) {
        stream.read(bytes);
    }

    @Override
    public void onProven(int peer) {
        if (seed != ACCEPTED) {
            lobby.ask(this);
        }
    }

    @Override
    public RecordBuffers recordBuffers() {
        return lobby.recordBuffers();
    }

    @Override
    public void accept(ByteBuffer bytes) {
        while (!socket.isClosed() && bytes.hasRemaining()) {
            Frame frame = decoder.take(bytes);
            if (frame != null) {
                expectMore();
                onFrame(frame);
            }
        }
    }

    private void onFrame(Frame frame) {
        if (frame instanceof Frame.Apply && seed == ACCEPTED) {
            write(new Frame.Reply(lobby.answer()));
        } else if (frame instanceof Frame.Reply answer && seed != ACCEPTED) {
            lobby.onReply(this, seed, answer.reply());
        } else {
            throw new WireException("only applications and their replies come before a process has joined");
        }
    }

    @Override
    public void onRoom() {
        // All that is written is small, and the socket keeps it.
    }

    @Override
    public void onEndOfInput() {
        String why = stream.whyHungUp();
        fail(why == null ? "it closed the connection" : why);
    }

    @Override
    public void onProblem(Throwable problem) {
        if (EventLoop.errorIn(problem) != null) {
            lobby.loop.report(problem);
        }
        fail(Sockets.describe(problem));
    }
}
