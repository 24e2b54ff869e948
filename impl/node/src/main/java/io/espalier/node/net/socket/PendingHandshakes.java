package io.espalier.node.net.socket;

import io.espalier.node.net.Transport;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The accepted connections that have yet to prove the secret. Past the limit the oldest goes: if the newest did, an
 * outsider could keep every peer out by doing nothing. It is touched only in the loop.
 */
final class PendingHandshakes {
    private final SocketSettings settings;
    private final Transport.Listener listener;
    private final Set<Connection> oldestFirst = new LinkedHashSet<>();

    /** There is only one warning, or outsiders could fill the log. */
    private boolean warned;

    PendingHandshakes(SocketSettings settings, Transport.Listener listener) {
        this.listener = listener;
        this.settings = settings;
    }

    void add(Connection connection) {
        oldestFirst.add(connection);
        if (oldestFirst.size() > settings.handshakeLimit()) {
            String why = "the handshake limit of " + settings.handshakeLimit() + " is reached";
            if (!warned) {
                warned = true;
                listener.onWarning("node " + settings.self() + " closes its oldest unproven connections: " + why);
            }
            Connection oldest = oldestFirst.iterator().next();
            remove(oldest);
            oldest.fail(why);
        }
    }

    void remove(Connection connection) {
        oldestFirst.remove(connection);
    }
}
