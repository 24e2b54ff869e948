package io.espalier.node.wire;

import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * All that lies between a socket and its frames: TLS if the node has it, the {@link Handshake}, and then records unless the
 * link is within one machine. It has no I/O of its own, and keeps no hold on a buffer that it is given.
 */
public final class SecureStream {
    /** Hears of nothing before the other end has proved the secret. */
    public interface Reader extends Consumer<ByteBuffer> {
        /** From now on the stream can be written to. */
        void onProven(int peer);

        /** Is asked only for a link that is encrypted. */
        RecordBuffers recordBuffers();
    }

    private final Handshake handshake;
    private final @Nullable TlsLayer tls;
    private final Consumer<ByteBuffer> below;
    private final Reader reader;
    private @Nullable RecordLayer records;
    private boolean isProven;
    private boolean hasFailed;

    public SecureStream(Handshake handshake, @Nullable SSLContext context, Consumer<ByteBuffer> socket, Reader reader) {
        TlsLayer layer = context == null ? null : new TlsLayer(context, handshake.isDialling(), socket);
        this.handshake = handshake;
        this.tls = layer;
        this.below = layer == null ? socket : bytes -> layer.write(bytes);
        this.reader = reader;
    }

    /** Both ends speak at once, so that each can name the other's version even if it differs. */
    public void start(SocketAddress near, SocketAddress far) {
        below.accept(ByteBuffer.wrap(handshake.hello(near, far)));
    }

    public void write(ByteBuffer bytes) {
        if (records == null) {
            below.accept(bytes);
        } else {
            records.write(bytes, below);
        }
    }

    /**
     * Takes what has come from the socket. Whatever it throws, nothing passes after that.
     *
     * @throws WireException if the other end has no right to speak, or its bytes were changed
     */
    public void read(ByteBuffer bytes) {
        if (!hasFailed) {
            hasFailed = true;
            if (tls == null) {
                readAboveTls(bytes);
            } else {
                tls.read(bytes, opened -> readAboveTls(opened));
            }
            hasFailed = false;
        }
    }

    private void readAboveTls(ByteBuffer bytes) {
        if (!isProven) {
            Proofs proofs = handshake.read(bytes, below);
            if (proofs == null) {
                return;
            }
            Records keys = proofs.records().orElse(null);
            records = keys == null ? null : new RecordLayer(keys, reader.recordBuffers());
            isProven = true;
            reader.onProven(handshake.peer());
        }
        if (records == null) {
            reader.accept(bytes);
        } else {
            records.read(bytes, reader);
        }
    }

    /** Returns why the other end has probably hung up, if it did so in the handshake, where it gives no reason. */
    public @Nullable String whyHungUp() {
        return isProven || hasFailed ? null : handshake.whyHungUp();
    }
}
