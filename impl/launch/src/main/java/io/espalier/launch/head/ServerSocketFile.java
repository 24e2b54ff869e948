package io.espalier.launch.head;

import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** The socket at which {@code serve} takes jobs. A socket that a killed server has left is replaced, and nothing else. */
final class ServerSocketFile {
    private static final int TYPE_BITS = 0170000;
    private static final int SOCKET = 0140000;
    private static final int BACKLOG = 4096;

    private final Path file;
    private final ServerSocketChannel channel;

    private ServerSocketFile(Path file, ServerSocketChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    static ServerSocketFile open(Path file) throws IOException {
        try {
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                requireStale(file);
                Files.delete(file);
            }
            ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                    .bind(UnixDomainSocketAddress.of(file), BACKLOG);
            // Until then another user may connect, and is refused by name.
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
            return new ServerSocketFile(file.toAbsolutePath(), channel);
        } catch (IOException e) {
            throw new IOException("cannot listen at " + file + ": " + e.getMessage(), e);
        }
    }

    private static void requireStale(Path file) throws IOException {
        if (!(Files.getAttribute(file, "unix:mode", LinkOption.NOFOLLOW_LINKS) instanceof Integer mode)
                || (mode & TYPE_BITS) != SOCKET) {
            throw new IOException("that file exists, and is no socket");
        }
        try {
            SocketChannel.open(UnixDomainSocketAddress.of(file)).close();
        } catch (ConnectException nobodyListens) {
            return;
        }
        throw new IOException("another server listens there");
    }

    SocketChannel accept() throws IOException {
        return channel.accept();
    }

    void close() throws IOException {
        if (channel.isOpen()) {
            channel.close();
            Files.deleteIfExists(file);
        }
    }
}
