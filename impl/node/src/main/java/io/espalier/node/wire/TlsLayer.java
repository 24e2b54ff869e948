package io.espalier.node.wire;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/**
 * The JDK's TLS with a certificate at both ends, below all else on a connection. A node without TLS never loads this class.
 *
 * <p>It sends no close_notify, which would wait behind all that a stalled peer has not read. Frames have lengths, so a
 * stream that is cut short only loses messages.
 */
final class TlsLayer {
    /** The fatal alert "unexpected message", by which a node without TLS learns what it has dialled. */
    private static final byte[] ALERT = {21, 3, 3, 0, 2, 2, 10};

    private final SSLEngine engine;
    private final Consumer<ByteBuffer> socket;

    /** The start of a record. */
    private ByteBuffer partial = ByteBuffer.allocate(0);

    /** What was written before the handshake had ended. */
    private ByteBuffer held = ByteBuffer.allocate(0);

    private ByteBuffer opened = ByteBuffer.allocate(0);
    private ByteBuffer sealed = ByteBuffer.allocate(0);
    private boolean heard;

    TlsLayer(SSLContext context, boolean dialling, Consumer<ByteBuffer> socket) {
        this.engine = context.createSSLEngine();
        this.socket = socket;
        engine.setUseClientMode(dialling);
        engine.setNeedClientAuth(true);
    }

    void write(ByteBuffer plain) {
        try {
            held = joined(held, plain);
            wrapHeld();
            held = copyOf(held);
        } catch (SSLException e) {
            throw failed(e);
        }
    }

    void read(ByteBuffer bytes, Consumer<ByteBuffer> reader) {
        if (!heard && Handshake.startsLikeHello(bytes)) {
            socket.accept(ByteBuffer.wrap(ALERT));
            throw new WireException("this node uses TLS, and the other end does not");
        }
        heard = true;
        ByteBuffer records = joined(partial, bytes);
        try {
            while (records.hasRemaining() && unwrap(records, reader)) {
                wrapHeld();
            }
        } catch (SSLException e) {
            throw failed(e);
        }
        partial = copyOf(records);
    }

    /** Returns false if the rest is no whole record. */
    private boolean unwrap(ByteBuffer records, Consumer<ByteBuffer> reader) throws SSLException {
        Status status = engine.unwrap(records, opened.clear()).getStatus();
        if (status == Status.BUFFER_OVERFLOW) {
            opened = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize());
        } else if (status == Status.CLOSED) {
            throw new SSLException("the other end has closed the session");
        } else if (opened.position() > 0) {
            reader.accept(opened.flip());
        }
        return status != Status.BUFFER_UNDERFLOW;
    }

    /** Sends what the handshake has to say, and then what is held, until the engine has to hear from the other end. */
    private void wrapHeld() throws SSLException {
        while (true) {
            for (Runnable task = engine.getDelegatedTask(); task != null; task = engine.getDelegatedTask()) {
                task.run();
            }
            if (!held.hasRemaining() && engine.getHandshakeStatus() != HandshakeStatus.NEED_WRAP) {
                return;
            }
            SSLEngineResult result = engine.wrap(held, sealed.clear());
            if (result.getStatus() == Status.BUFFER_OVERFLOW) {
                sealed = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
            } else if (result.bytesProduced() > 0) {
                socket.accept(sealed.flip());
            } else {
                return;
            }
        }
    }

    private WireException failed(SSLException problem) {
        try {
            wrapHeld(); // An alert may be waiting, which tells the other end why it is refused.
        } catch (SSLException again) {
            problem.addSuppressed(again);
        }
        return new WireException("TLS failed: " + problem.getMessage());
    }

    private static ByteBuffer joined(ByteBuffer first, ByteBuffer second) {
        return first.hasRemaining()
                ? ByteBuffer.allocate(first.remaining() + second.remaining())
                        .put(first)
                        .put(second)
                        .flip()
                : second;
    }

    /** A caller's buffer must not be kept. */
    private static ByteBuffer copyOf(ByteBuffer rest) {
        return ByteBuffer.allocate(rest.remaining()).put(rest).flip();
    }
}
