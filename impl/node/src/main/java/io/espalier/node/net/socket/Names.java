package io.espalier.node.net.socket;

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

    /** A link or seed has one look-up at a time, which bounds the threads. */
    void lookUp(InetSocketAddress name, Consumer<List<InetSocketAddress>> onFound, Consumer<String> onFailed) {
        Thread thread = new Thread(
                () -> {
                    try {
                        List<InetSocketAddress> found = settings.resolver().lookUp(name.getHostString()).stream()
                                .<InetSocketAddress>map(host -> new InetSocketAddress(host, name.getPort()))
                                .toList();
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
