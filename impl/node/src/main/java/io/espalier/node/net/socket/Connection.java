package io.espalier.node.net.socket;

import io.espalier.node.net.Addresses;
import io.espalier.node.net.Endpoint;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frame.Purpose;
import io.espalier.node.wire.FrameDecoder;
import io.espalier.node.wire.Handshake;
import io.espalier.node.wire.RecordBuffers;
import io.espalier.node.wire.SecureStream;
import io.espalier.node.wire.Wire;
import io.espalier.node.wire.WireException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.checkerframework.checker.nullness.qual.Nullable;

/** One TCP or Unix-socket connection, from handshake to close. Whatever goes wrong on it closes it and nothing else. */
final class Connection implements SocketStream.Listener, SecureStream.Reader, FramePump.Owner {
    /** Neighbours beat, so this retires only connections such as the one by which a node joined. */
    private static final Duration IDLE = Duration.ofMinutes(1);

    final FramePump pump;
    final long openedAtNanos = System.nanoTime();

    private final Connections owner;
    private final SocketSettings settings;
    private final EventLoop loop;
    private final SocketStream socket;
    private final Handshake handshake;
    private final SecureStream stream;
    private final FrameDecoder decoder;
    private final boolean dialled;
    private Purpose purpose;
    private int peer;
    private boolean proven;
    private boolean introduced;
    private boolean sawPost;
    private boolean endedByPeer;
    private @Nullable String failure;

    /** Cancels the timeout of the handshake, and after it that for being idle. */
    private @Nullable Runnable cancelTimeout;

    /** An accepted connection has {@link Handshake#ANYONE} as its peer, and takes its purpose from the dialler's intro. */
    // The pump and the stream keep this object, but call it only after start.
    @SuppressWarnings({"nullness:argument", "nullness:assignment"})
    Connection(Connections owner, SocketStream socket, int peer, Purpose purpose) {
        SocketSettings given = owner.settings;
        this.owner = owner;
        this.settings = given;
        this.loop = owner.loop;
        this.socket = socket;
        this.peer = peer;
        this.purpose = purpose;
        this.dialled = peer != Handshake.ANYONE;
        this.decoder = new FrameDecoder(
                Wire.frameLimit(given.setup().resultLimit()), given.setup().idLimit());
        this.handshake = new Handshake(given.secret(), given.name(), given::isPeer, peer, LocalHost.NAME);
        this.stream = new SecureStream(handshake, given.tls(), socket, this);
        this.pump = new FramePump(socket, loop, this);
    }

    void start() {
        cancelTimeout = loop.schedule(() -> onHandshakeTimeout(), settings.handshakeTimeout());
        owner.onConnected(this);
        try {
            socket.start(this);
            stream.start(socket.near, socket.far);
        } catch (IOException | RuntimeException | Error problem) {
            onProblem(problem);
        }
    }

    int peer() {
        return peer;
    }

    boolean wasDialled() {
        return dialled;
    }

    boolean wasIntroduced() {
        return introduced;
    }

    Purpose purpose() {
        return purpose;
    }

    /** Returns whether the other end closed it as the host of a dead process would. */
    boolean wasEndedByPeer() {
        return endedByPeer;
    }

    String transport() {
        return socket.isTcp() ? Endpoint.TCP : Endpoint.UNIX;
    }

    /** Only a TCP connection has one. */
    InetAddress localAddress() {
        return ((InetSocketAddress) socket.near).getAddress();
    }

    /** Returns null unless this is a TCP connection. */
    @Nullable
    InetSocketAddress remoteAddress() {
        return socket.far instanceof InetSocketAddress address ? address : null;
    }

    String remoteHost() {
        InetSocketAddress address = remoteAddress();
        return address == null ? "this host" : Addresses.text(address.getAddress());
    }

    void write(Frame frame) {
        pump.write(frame);
    }

    /**
     * Ends the output after what was written, and goes on reading until the peer closes too. Closing at once would
     * answer the peer's next byte with a reset, which destroys what it has not read yet.
     */
    void finish() {
        pump.finish();
    }

    /** Where the peer may take the connection for made, it gets a reset: an orderly end would look like an exit. */
    void fail(String why) {
        if (failure == null) {
            failure = why;
            owner.onFailing("[" + socket.near + " to " + socket.far + "]: " + why);
        }
        close(introduced || (dialled && proven));
    }

    /** The owner hears of it in a task, because this may be within one of its own calls. */
    private void close(boolean withReset) {
        if (!socket.isClosed()) {
            socket.close(withReset);
            setTimeout(null);
            loop.execute(() -> onClosed());
        }
    }

    private void onClosed() {
        String why = failure == null ? stream.whyHungUp() : null;
        if (why != null) {
            onProblem(new WireException(why));
        }
        owner.onClosed(this, failure == null ? "the other end closed the connection" : failure);
    }

    /** For when the event loop is gone. */
    void abandon() {
        socket.close(false);
    }

    // Writing

    @Override
    public @Nullable Frame poll() {
        return introduced && failure == null ? owner.nextFor(this) : null;
    }

    @Override
    public void onDrained() {
        if (introduced) {
            owner.onDrained(this);
        }
    }

    @Override
    public void write(ByteBuffer slice) {
        stream.write(slice);
    }

    @Override
    public void onRoom() {
        pump.run();
    }

    // Timeouts

    private void setTimeout(@Nullable Runnable cancel) {
        if (cancelTimeout != null) {
            cancelTimeout.run();
        }
        cancelTimeout = cancel;
    }

    private void onHandshakeTimeout() {
        String why = "no handshake within " + settings.handshakeTimeout().toMillis() + " ms";
        if (!dialled && failure == null) {
            owner.introductions.onFailedHandshake(this, why);
        }
        fail(why);
    }

    private void checkIdle() {
        if (!socket.pollUsed() && !owner.isWantedWatch(this)) {
            fail("the connection was idle");
        } else if (!socket.isClosed()) {
            setTimeout(loop.schedule(() -> checkIdle(), IDLE));
        }
    }

    // Reading

    /** A peer that is in the middle of a long message lives. A whole one says so by itself. */
    @Override
    public void onBytes(ByteBuffer bytes) {
        sawPost = false;
        stream.read(bytes);
        if (introduced && !sawPost && purpose != Purpose.WATCH) {
            owner.onBytes(peer);
        }
    }

    @Override
    public void onEndOfInput() {
        endedByPeer = failure == null;
        close(false);
    }

    @Override
    public void onProven(int provenPeer) {
        peer = provenPeer;
        proven = true;
        owner.pendingHandshakes.remove(this);
        if (dialled) {
            write(owner.introductions.introOn(this));
        }
    }

    @Override
    public RecordBuffers recordBuffers() {
        return owner.recordBuffers();
    }

    @Override
    public void accept(ByteBuffer bytes) {
        while (failure == null && bytes.hasRemaining()) {
            Frame frame = decoder.take(bytes);
            if (frame != null) {
                onFrame(frame);
            }
        }
    }

    private void onFrame(Frame frame) {
        sawPost |= frame instanceof Frame.Post;
        if (frame instanceof Frame.Refusal refusal) {
            if (dialled && !introduced) {
                owner.onRefused(this, refusal.reason());
            }
            fail("refused: " + refusal.reason());
        } else if (frame instanceof Frame.Apply apply && peer == Handshake.APPLICANT) {
            setTimeout(loop.schedule(() -> fail("the connection was idle"), IDLE));
            write(new Frame.Reply(owner.introductions.answer(apply)));
        } else if (introduced == frame instanceof Frame.Intro || peer == Handshake.APPLICANT) {
            throw new WireException("the first frame, and no other, must be an intro");
        } else if (frame instanceof Frame.Intro intro) {
            onIntro(intro);
        } else if (purpose == Purpose.WATCH) {
            throw new WireException("nothing may follow the intro of a watch");
        } else {
            owner.onFrame(this, frame);
        }
    }

    private void onIntro(Frame.Intro intro) {
        Optional<String> refusal = owner.introductions.admit(this, intro);
        if (refusal.isPresent()) {
            failure = refusal.get();
            owner.onNotAdmitted(this, intro);
            write(new Frame.Refusal(refusal.get()));
            finish();
            return;
        }
        // Only now, or a dialler that is about to be refused would take itself for connected.
        if (!dialled) {
            purpose = intro.purpose();
            write(owner.introductions.introOn(this));
        }
        introduced = true;
        checkIdle();
        owner.onIntroduced(this, intro);
    }

    @Override
    public void onProblem(Throwable problem) {
        if (EventLoop.errorIn(problem) != null) {
            loop.report(problem);
            if (introduced) {
                // The node is ending, and an orderly end tells the peer so even before there is a watch.
                failure = Sockets.describe(problem);
                finish();
                return;
            }
        }
        if (handshake.isAnsweredByAnother() && settings.setup().isNamed()) {
            owner.onAnsweredByAnother(this); // As when a pod is restarted, which is no cause for a warning.
        } else if (failure == null && problem instanceof WireException && !introduced && purpose != Purpose.WATCH) {
            owner.introductions.onFailedHandshake(this, Sockets.describe(problem));
        } else if (failure == null && problem instanceof WireException && introduced) {
            owner.introductions.onBadBytes(peer, Sockets.describe(problem));
        }
        // No firewall stands in a Unix socket, so a reset there is the peer's.
        endedByPeer |= failure == null && problem instanceof IOException && !socket.isTcp();
        fail(Sockets.describe(problem));
    }
}
