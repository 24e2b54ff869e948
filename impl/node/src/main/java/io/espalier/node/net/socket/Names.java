package io.espalier.node.net.socket;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Consumer;

/** Looks up host names on threads of its own, since a name server may take seconds. Answers come in the loop. */
final class Names {
    private final SocketSettings settings;
    private final EventLoop loop;

    Names(SocketSettings settings, EventLoop loop) {
        this.settings = settings;
        this.loop = loop;
    }

    /** {@code turn} picks among the name's addresses, round and round. A link has one look-up at a time, which bounds the threads. */
    void lookUp(InetSocketAddress name, int turn, Consumer<InetSocketAddress> onFound, Consumer<String> onFailed) {
        Thread thread = new Thread(
                () -> {
                    try {
                        List<InetAddress> all = settings.resolver().lookUp(name.getHostString());
                        var found = new InetSocketAddress(all.get(Math.floorMod(turn, all.size())), name.getPort());
                        loop.execute(() -> onFound.accept(found));
                    } catch (UnknownHostException | RuntimeException e) {
                        loop.execute(
                                () -> onFailed.accept("cannot resolve the host name (" + Sockets.describe(e) + ")"));
                    } catch (Error e) {
                        loop.report(e);
                    }
                },
                "espalier-" + settings.self() + "-names");
        thread.setDaemon(true);
        thread.start();
    }
}
