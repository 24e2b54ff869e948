package io.espalier.launch.pmi;

import io.espalier.launch.os.Background;
import io.espalier.launch.os.ThisProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A loopback port for this user's processes. Another user's connection is closed unread. Each of this user's has its
 * own thread, so a silent one delays nobody.
 */
public final class OwnUserListener {
    private static final int BACKLOG = 4096;

    /** Asking the kernel is slow on a large host, so it is asked once for all that wait, up to this many. */
    private static final int BATCH = 128;

    /** Serves a connection, which is closed afterwards. */
    public interface Handler {
        void serve(SocketChannel client) throws IOException;
    }

    private OwnUserListener() {}

    /** Listens for the rest of the process's life, and returns the port. */
    public static int start(String name, Handler handler) throws IOException {
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.INET)
                .bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), BACKLOG);
        int port = server.socket().getLocalPort();
        Background.start(name, () -> {
            while (true) {
                admit(waiting(server), port, name, handler);
            }
        });
        return port;
    }

    private static List<SocketChannel> waiting(ServerSocketChannel server) throws IOException {
        List<SocketChannel> clients = new ArrayList<>();
        server.configureBlocking(true);
        for (SocketChannel client = server.accept(); client != null; ) {
            clients.add(client);
            server.configureBlocking(false);
            client = clients.size() < BATCH ? server.accept() : null;
        }
        return clients;
    }

    private static void admit(List<SocketChannel> clients, int port, String name, Handler handler) throws IOException {
        List<Integer> from =
                clients.stream().map(client -> client.socket().getPort()).toList();
        Set<Integer> own = SocketOwner.portsOf(ThisProcess.user(), from, port);
        for (SocketChannel client : clients) {
            if (own.contains(client.socket().getPort())) {
                Background.start(name + "-client", () -> serve(client, handler));
            } else {
                client.close();
            }
        }
    }

    private static void serve(SocketChannel client, Handler handler) {
        try (client) {
            client.setOption(StandardSocketOptions.TCP_NODELAY, true);
            handler.serve(client);
        } catch (IOException gone) {
            // If it was a rank, its exit is reported.
        }
    }
}
