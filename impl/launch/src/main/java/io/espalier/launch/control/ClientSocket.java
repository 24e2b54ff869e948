package io.espalier.launch.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import jdk.net.ExtendedSocketOptions;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.NonNull;

/** One end of the connection between {@code serve} and a client. Each end refuses another user's. */
public final class ClientSocket implements Closeable {
    /** More than the kernel lets a command line and its variables have. */
    private static final int LONGEST_MESSAGE = 16 << 20;

    private final SocketChannel channel;

    private ClientSocket(SocketChannel channel) {
        this.channel = channel;
    }

    public static ClientSocket connect(String file) throws IOException {
        try {
            return over(SocketChannel.open(UnixDomainSocketAddress.of(file)));
        } catch (IOException | InvalidPathException e) {
            throw new IOException("cannot use the daemons at " + file + ": " + e.getMessage(), e);
        }
    }

    /** Closes the channel if its other end is not this user's. */
    public static ClientSocket over(SocketChannel channel) throws IOException {
        try {
            UserPrincipal peer =
                    channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user();
            if (!peer.equals(Files.getOwner(Path.of("/proc/self")))) {
                throw new IOException("the other end is a process of the user " + peer.getName());
            }
            ClientSocket socket = new ClientSocket(channel);
            socket.write(DaemonConfig.FORMAT.getBytes(UTF_8));
            if (!socket.read().equals(ByteBuffer.wrap(DaemonConfig.FORMAT.getBytes(UTF_8)))) {
                throw new IOException("the other end is another version of Espalier");
            }
            return socket;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    public <T extends @NonNull Object> void send(Class<T> type, T message) throws IOException {
        write(Records.encode(type, message));
    }

    /** One thread may wait here while others send. */
    public <T extends @NonNull Object> T receive(Class<T> type) throws IOException {
        return Records.decode(type, read());
    }

    private synchronized void write(byte[] bytes) throws IOException {
        ByteBuffer message = ByteBuffer.allocate(Integer.BYTES + bytes.length)
                .putInt(bytes.length)
                .put(bytes)
                .flip();
        while (message.hasRemaining()) {
            channel.write(message);
        }
    }

    private ByteBuffer read() throws IOException {
        int length = read(Integer.BYTES).getInt();
        if (length < 0 || length > LONGEST_MESSAGE) {
            throw new IOException("the other end is not Espalier");
        }
        return read(length);
    }

    private ByteBuffer read(int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        while (buffer.hasRemaining()) {
            if (channel.read(buffer) < 0) {
                throw new EOFException("the other end has hung up");
            }
        }
        return buffer.flip();
    }

    @Override
    @SuppressWarnings("lock:method.invocation") // The channel has its own locks.
    public void close(@GuardSatisfied ClientSocket this) throws IOException {
        channel.close();
    }
}
