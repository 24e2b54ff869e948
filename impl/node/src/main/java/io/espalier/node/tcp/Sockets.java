package io.espalier.node.tcp;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;

/** Listening, and saying what went wrong with a socket. */
final class Sockets {
    private Sockets() {}

    /** Binds on the caller's thread, so that a port in use is the caller's error. */
    static ServerSocketChannel bind(TcpSettings settings) {
        try {
            ServerSocketChannel socket = ServerSocketChannel.open();
            try {
                socket.setOption(StandardSocketOptions.SO_REUSEADDR, true);
                return socket.bind(settings.listen(), NetUtil.SOMAXCONN);
            } catch (IOException e) {
                socket.close();
                throw e;
            }
        } catch (IOException e) {
            String address = NetUtil.toSocketAddressString(settings.listen());
            throw new UncheckedIOException(
                    "node " + settings.self() + " cannot listen on " + address + ": " + describe(e), e);
        }
    }

    static String describe(Throwable problem) {
        String message = problem.getMessage();
        return message == null ? problem.toString() : message;
    }
}
