package io.espalier.node.runtime;

import io.espalier.core.membership.Identity;
import io.espalier.core.node.NodeConfig;
import io.espalier.node.net.Transport;
import java.security.SecureRandom;

/**
 * All that a node runs on. These are sockets and threads, or a simulator's.
 *
 * @param life tells this process from any other with the same id, as in {@link Identity}
 */
public record Platform(Transport transport, Clock clock, UserExecutor executor, Recorder recorder, long life) {
    /** Returns the platform with real time and threads, which are named after the node. */
    public static Platform onThreads(
            NodeConfig config, Transport transport, Recorder recorder, System.Logger.Level logLevel) {
        CallbackThread callbacks = new CallbackThread(
                task -> Threads.create("espalier-" + config.id() + "-callbacks", task), transport.poller(), logLevel);
        callbacks.start();
        return new Platform(
                transport, new ThreadClock(config.id(), config.lossTimeoutNanos()), callbacks, recorder, newLife());
    }

    /** A generator that is seeded by the clock could give a process that is restored from an image its old life. */
    public static long newLife() {
        return new SecureRandom().nextLong(1, Long.MAX_VALUE);
    }
}
