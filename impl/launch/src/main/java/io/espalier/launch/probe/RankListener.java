package io.espalier.launch.probe;

import io.espalier.launch.os.Background;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Accepts the ranks' connections, and passes on what those say that have the secret. */
final class RankListener {
    /** Past this the oldest is closed, so that idle strangers can neither use up threads nor keep a rank out. */
    private static final int MOST_UNPROVEN = 2 * ProbePlan.MOST_RANKS;

    private final ServerSocket server;
    private final String secret;
    private final Consumer<News> news;
    private final Set<Socket> unproven = new LinkedHashSet<>();
    private final Set<Socket> proven = new LinkedHashSet<>();

    private RankListener(ServerSocket server, String secret, Consumer<News> news) {
        this.server = server;
        this.secret = secret;
        this.news = news;
    }

    /** Listens at the address, or else at all that this host has. */
    static RankListener open(Optional<InetAddress> address, String secret, Consumer<News> news) throws IOException {
        ServerSocket server = address.isPresent()
                ? new ServerSocket(0, MOST_UNPROVEN, address.get())
                : new ServerSocket(0, MOST_UNPROVEN);
        RankListener listener = new RankListener(server, secret, news);
        Background.start("probe-accept", () -> listener.accept());
        return listener;
    }

    int port() {
        return server.getLocalPort();
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = server.accept();
                admit(socket);
                Background.start("probe-rank", () -> serve(socket));
            }
        } catch (IOException e) {
            news.accept(new News.Stopped("the probe cannot accept connections: " + e.getMessage()));
        }
    }

    private synchronized void admit(Socket socket) throws IOException {
        if (server.isClosed()) {
            socket.close();
        } else if (unproven.size() >= MOST_UNPROVEN) {
            forget(unproven.iterator().next());
        }
        unproven.add(socket);
    }

    private void serve(Socket socket) throws IOException {
        ProbeLink link;
        try {
            link = ProbeLink.ofProbe(socket, secret);
        } catch (IOException stranger) {
            forget(socket);
            return;
        }
        trust(socket);
        try {
            while (true) {
                news.accept(new News.Said(link, link.receive()));
            }
        } catch (IOException e) {
            news.accept(new News.Said(link, new ProbeMessage.Failed("it has ended (" + e.getMessage() + ")")));
        }
    }

    private synchronized void trust(Socket socket) {
        unproven.remove(socket);
        proven.add(socket);
    }

    private synchronized void forget(Socket socket) throws IOException {
        unproven.remove(socket);
        socket.close();
    }

    /** Each rank exits when its connection closes, on whichever host it is. */
    synchronized void close() throws IOException {
        server.close();
        for (Set<Socket> sockets : List.of(unproven, proven)) {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }
}
