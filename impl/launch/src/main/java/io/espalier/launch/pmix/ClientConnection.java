package io.espalier.launch.pmix;

import io.espalier.launch.os.Background;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;

/** The connection of a PMIx client, which starts with a header and a greeting of the length that the header gives. */
final class ClientConnection {
    private static final int HEADER_BYTES = 16;
    private static final int HEADER_LENGTH = 8;

    /** libpmix's own limit. */
    private static final int LONGEST_GREETING = 128 << 10;

    private static final int BUFFER_BYTES = 32 << 10;

    private ClientConnection() {}

    /** Returns the address as clients read it from {@code PMIX_SERVER_URI}. */
    static String uri(String serverName, int port) {
        return serverName + ";tcp4://127.0.0.1:" + port;
    }

    /** Passes bytes both ways until the server closes. It gets the greeting in one piece, as it blocks on a part. */
    static void relay(SocketChannel client, SocketAddress address) throws IOException {
        ByteBuffer greeting = greeting(client);
        try (SocketChannel server = SocketChannel.open(address)) {
            server.write(greeting);
            var answered = Background.run("pmix-answers", () -> copy(server, client));
            copy(client, server);
            answered.join();
        }
    }

    /** Returns the whole greeting, with its header. */
    static ByteBuffer greeting(SocketChannel client) throws IOException {
        ByteBuffer header = header(client);
        int length = header.order(ByteOrder.LITTLE_ENDIAN).getInt(HEADER_LENGTH);
        if (length <= 0 || length > LONGEST_GREETING) {
            throw new IOException("it does not speak PMIx");
        }
        return fill(client, ByteBuffer.allocate(HEADER_BYTES + length).put(header));
    }

    static ByteBuffer header(SocketChannel client) throws IOException {
        return fill(client, ByteBuffer.allocate(HEADER_BYTES));
    }

    private static ByteBuffer fill(SocketChannel client, ByteBuffer buffer) throws IOException {
        while (buffer.hasRemaining()) {
            if (client.read(buffer) < 0) {
                throw new EOFException();
            }
        }
        return buffer.flip();
    }

    /** However it ends, the other side is told that no more will come. */
    private static void copy(SocketChannel from, SocketChannel to) {
        ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
        try {
            try {
                while (from.read(buffer.clear()) >= 0) {
                    for (buffer.flip(); buffer.hasRemaining(); ) {
                        to.write(buffer);
                    }
                }
            } finally {
                to.shutdownOutput();
            }
        } catch (IOException rankIsGone) {
            // Its exit is reported.
        }
    }
}
