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
import java.util.concurrent.ConcurrentHashMap;

/**
 * A loopback port for this user's processes. Another user's connection is closed unread. Each of this user's has its
 * own thread, so a silent one delays nobody.
 */
public final class OwnUserListener {
    private static final int BACKLOG = 4096;
    private static final int PAUSE_MILLIS = 100;

    /** Asking the kernel is slow on a large host, so it is asked once for all that wait, up to this many. */
    private static final int BATCH = 128;

    /** Serves a connection, which is closed afterwards. */
    public interface Handler {
        void serve(SocketChannel client) throws IOException;
    }

    private final ServerSocketChannel server;
    private final Set<SocketChannel> served = ConcurrentHashMap.newKeySet();

    private OwnUserListener(ServerSocketChannel server) {
        this.server = server;
    }

    public static OwnUserListener start(String name, Handler handler) throws IOException {
        OwnUserListener listener = new OwnUserListener(ServerSocketChannel.open(StandardProtocolFamily.INET)
                .bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), BACKLOG));
        Background.start(name, () -> listener.listen(name, handler));
        return listener;
    }

    public int port() {
        return server.socket().getLocalPort();
    }

    /** Ends its connections too. */
    public void close() throws IOException {
        server.close();
        for (SocketChannel client : served) {
            client.close();
        }
    }

    private void listen(String name, Handler handler) throws IOException, InterruptedException {
        while (server.isOpen()) {
            List<SocketChannel> clients = new ArrayList<>();
            try {
                accept(clients);
                admit(clients, name, handler);
            } catch (IOException | OutOfMemoryError closedOrExhausted) {
                // These ranks fail, and their job with them. The daemon may have others.
                for (SocketChannel client : clients) {
                    served.remove(client);
                    client.close();
                }
                Thread.sleep(server.isOpen() ? PAUSE_MILLIS : 0);
            }
        }
        close();
    }

    private void accept(List<SocketChannel> clients) throws IOException {
        server.configureBlocking(true);
        for (SocketChannel client = server.accept(); client != null; ) {
            clients.add(client);
            served.add(client);
            server.configureBlocking(false);
            client = clients.size() < BATCH ? server.accept() : null;
        }
    }

    private void admit(List<SocketChannel> clients, String name, Handler handler) throws IOException {
        List<Integer> from =
                clients.stream().map(client -> client.socket().getPort()).toList();
        Set<Integer> own = SocketOwner.portsOf(ThisProcess.user(), from, port());
        for (SocketChannel client : clients) {
            // Another loopback address may use the same port as one of this user's clients.
            if (own.contains(client.socket().getPort())
                    && server.socket().getInetAddress().equals(client.socket().getInetAddress())) {
                Background.start(name + "-client", () -> serve(client, handler));
            } else {
                served.remove(client);
                client.close();
            }
        }
    }

    private void serve(SocketChannel client, Handler handler) {
        try (client) {
            client.setOption(StandardSocketOptions.TCP_NODELAY, true);
            handler.serve(client);
        } catch (IOException gone) {
            // If it was a rank, its exit is reported.
        } finally {
            served.remove(client);
        }
    }
}
