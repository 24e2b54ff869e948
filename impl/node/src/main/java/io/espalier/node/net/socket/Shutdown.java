package io.espalier.node.net.socket;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Ends a transport once its peers have read what was sent, or its time is up. It is touched only in the loop. */
final class Shutdown {
    /** A node that the root has refused has nothing to say that is worth a longer wait. */
    private static final Duration PATIENCE_WHEN_REFUSED = Duration.ofSeconds(1);

    private final SocketSettings settings;
    private final EventLoop loop;
    private final Servers servers;
    private final Links links;
    private volatile Consumer<String> warnings = text -> {};
    private boolean begun;
    private boolean refused;
    private boolean ended;

    Shutdown(SocketSettings settings, EventLoop loop, Servers servers, Links links) {
        this.settings = settings;
        this.loop = loop;
        this.servers = servers;
        this.links = links;
    }

    /** Follows the loop's last turn. A loop that has died has closed nothing. */
    void closeAll() {
        servers.close();
        links.open.forEach(connection -> connection.abandon());
        links.watches.forEach(connection -> connection.abandon());
    }

    void warnBy(Consumer<String> log) {
        warnings = log;
    }

    boolean hasBegun() {
        return begun;
    }

    /** Returns whether no dial is of any use, not even to deliver last messages. */
    boolean forbidsDials() {
        return refused || ended;
    }

    void onRefusedByRoot() {
        refused = true;
        if (begun) {
            begin(PATIENCE_WHEN_REFUSED);
        }
    }

    /** Of several calls, the one whose time is up first counts. */
    void begin(Duration patience) {
        if (ended) {
            return;
        }
        begun = true;
        servers.close();
        boolean isCut = refused && patience.compareTo(PATIENCE_WHEN_REFUSED) > 0;
        loop.schedule(() -> giveUp(), isCut ? PATIENCE_WHEN_REFUSED : patience);
        List.copyOf(links.open).forEach(connection -> finishIfFlushed(connection));
        endIfIdle();
    }

    void onWritten(Link link) {
        if (begun) {
            link.connections().forEach(connection -> finishIfFlushed(connection));
        }
    }

    /** A dial that is under way may be what carries the last decision, so it is waited for. */
    void endIfIdle() {
        if (begun && links.open.isEmpty() && (refused || !links.isAnyDiallingToDeliver())) {
            end();
        }
    }

    private void finishIfFlushed(Connection connection) {
        Link link = links.find(connection.peer());
        if (link != null && link.connections().contains(connection)) {
            if (link.isFlushed() || !link.carriesMessages(connection)) {
                connection.finish();
            }
        } else if (link == null || link.isFlushed() || refused) {
            connection.fail("this node is closing");
        }
    }

    private void giveUp() {
        List<String> behind = links.all().stream()
                .filter(link -> link.hasUnwritten())
                .sorted(Comparator.<Link>comparingInt(link -> link.peer))
                .<String>map(link -> settings.describe(link.peer))
                .toList();
        if (!ended && !refused && !behind.isEmpty()) {
            warnings.accept("node " + settings.self() + " closes before it has written all that it had for "
                    + String.join(", ", behind));
        }
        end();
    }

    private void end() {
        ended = true;
        loop.stop();
    }
}
