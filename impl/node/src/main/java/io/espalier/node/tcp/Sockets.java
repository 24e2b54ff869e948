package io.espalier.node.tcp;

import io.espalier.node.transport.Door;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.Future;
import java.net.UnixDomainSocketAddress;
import java.nio.file.InvalidPathException;
import java.time.Duration;

/** Connecting, and saying what went wrong with a socket. */
final class Sockets {
    private Sockets() {}

    static Future<?> connect(EventLoopGroup loop, Door door, Duration timeout, ChannelHandler pipeline) {
        Bootstrap bootstrap = new Bootstrap()
                .group(loop)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) timeout.toMillis())
                .handler(pipeline);
        if (door instanceof Door.Tcp tcp) {
            return bootstrap.channel(NioSocketChannel.class).connect(tcp.address());
        }
        try {
            return bootstrap.channel(NioDomainSocketChannel.class).connect(UnixDomainSocketAddress.of(door.where()));
        } catch (InvalidPathException e) {
            return loop.next().newFailedFuture(e);
        }
    }

    static String describe(Throwable problem) {
        String message = problem.getMessage();
        return message == null ? problem.toString() : message;
    }
}
