package io.espalier.node.net.socket;

import java.time.Duration;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * A link's connections on which nothing is ever sent, so that their end is a sure sign for {@link Exits}. The host of a
 * killed process ends a stream in order only if nothing is unread there, and a firewall resets one only in answer to a
 * packet. It is touched only in the loop.
 */
final class Watch {
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private @Nullable Connection accepted;

    /** Holds from the start of a dial to the end of its connection. */
    private boolean isDialled;

    private long notBeforeNanos = System.nanoTime();

    /** Returns whether to dial now, which the caller then does. */
    boolean claimDial() {
        if (isDialled || System.nanoTime() - notBeforeNanos < 0) {
            return false;
        }
        isDialled = true;
        notBeforeNanos = System.nanoTime() + PAUSE.toNanos();
        return true;
    }

    void onDialEnded() {
        isDialled = false;
    }

    void onAccepted(Connection connection) {
        Connection earlier = accepted;
        accepted = connection;
        if (earlier != null) {
            earlier.fail("the other end has dialled again");
        }
    }

    void onClosed(Connection connection) {
        if (connection.wasDialled()) {
            onDialEnded();
        } else if (connection.equals(accepted)) {
            accepted = null;
        }
    }
}
