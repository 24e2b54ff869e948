package io.espalier.node.net.socket;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.espalier.core.machine.Input;
import io.espalier.core.term.Card;
import io.espalier.core.term.Founding;
import io.espalier.core.term.Reply;
import io.espalier.node.net.Addresses;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.PeerInfo;
import io.espalier.node.net.Transport;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Handshake;
import io.espalier.node.wire.RecordBuffers;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * A process of a named tree before it has an id. It listens, asks its seeds until one welcomes it or it founds the tree, and
 * tells others who ask that it is in no tree. Its sockets and its thread then go to the node's transport.
 */
public final class Lobby {
    private static final long FIRST_PAUSE_MILLIS = 5;
    private static final long LONGEST_PAUSE_MILLIS = 200;

    /** A wait that is longer than a usual start is worth a line in the log. */
    private static final Duration QUIET = Duration.ofSeconds(10);

    final SocketSettings settings;
    final EventLoop loop;

    private final String name;
    private final long life;
    private final List<InetSocketAddress> seeds;
    private final Servers servers;
    private final IoThread thread;
    private final Founding founding;
    private final Names names;
    private final List<Endpoint> endpoints;
    private final Set<LobbyConnection> open = new LinkedHashSet<>();
    private final int[] attempts;
    private final int[] failures;

    /** The seeds whose names stand for several processes. */
    private final BitSet shared = new BitSet();

    private final CompletableFuture<Reply> outcome = new CompletableFuture<>();

    /** What each seed last said, or why it said nothing. */
    private final Map<Integer, String> news = new ConcurrentSkipListMap<>();

    private @Nullable RecordBuffers recordBuffers;
    private volatile Runnable afterLastTurn;

    /**
     * Binds the sockets. The settings have {@link Handshake#APPLICANT} as the id.
     *
     * @throws UncheckedIOException if an address to listen on cannot be had
     */
    @SuppressWarnings("nullness:dereference.of.nullable") // The thread runs only after await.
    public Lobby(SocketSettings settings, String name, long life, List<InetSocketAddress> seeds) {
        EventLoop own = new EventLoop("'" + name + "'");
        Servers listening = new Servers(settings, own, "'" + name + "'");
        this.afterLastTurn = () -> own.close(() -> listening.close());
        try {
            this.endpoints = new ArrayList<>(listening.bind());
        } catch (RuntimeException e) {
            afterLastTurn.run();
            throw e;
        }
        this.settings = settings;
        this.name = name;
        this.life = life;
        this.seeds = seeds;
        this.loop = own;
        this.servers = listening;
        this.founding = new Founding(seeds.size());
        this.names = new Names(settings, own);
        this.attempts = new int[seeds.size()];
        this.failures = new int[seeds.size()];
        this.thread = new IoThread(own, name, () -> afterLastTurn.run());
    }

    /**
     * Asks until the process is a member. If it throws, the sockets are closed.
     *
     * @throws IllegalStateException if the tree denies it, the time passes, or the thread is interrupted
     */
    public Reply.Welcome await(Duration timeout, Consumer<String> warnings) {
        loop.reportTo(problem -> outcome.completeExceptionally(problem));
        loop.execute(() -> begin());
        thread.start();
        String why;
        try {
            Reply reply = awaitReply(timeout, warnings);
            if (reply instanceof Reply.Welcome welcome) {
                return welcome;
            }
            why = ((Reply.Denied) reply).why();
        } catch (TimeoutException e) {
            why = "the join timeout of " + timeout.toMillis() + " ms is over; " + describeSeeds();
        } catch (ExecutionException e) {
            why = String.valueOf(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            why = "its thread was interrupted";
        }
        close();
        throw new IllegalStateException("'" + name + "' cannot join: " + why);
    }

    private Reply awaitReply(Duration timeout, Consumer<String> warnings)
            throws InterruptedException, ExecutionException, TimeoutException {
        if (timeout.compareTo(QUIET) <= 0) {
            return outcome.get(timeout.toNanos(), NANOSECONDS);
        }
        try {
            return outcome.get(QUIET.toNanos(), NANOSECONDS);
        } catch (TimeoutException e) {
            warnings.accept("'" + name + "' still waits to join: " + describeSeeds());
            return outcome.get(timeout.minus(QUIET).toNanos(), NANOSECONDS);
        }
    }

    private String describeSeeds() {
        return news.entrySet().stream()
                .map(said -> "seed " + Addresses.text(seeds.get(said.getKey())) + " " + said.getValue())
                .collect(Collectors.joining("; "));
    }

    /** Frees the sockets, so that their addresses can be had again when this returns. */
    public void close() {
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        Runnable closing = afterLastTurn;
        afterLastTurn = () -> {
            closing.run();
            closed.complete(true);
        };
        if (!loop.isStopped()) {
            loop.stop();
            closed.join();
        }
    }

    /** Returns the transport of the node that the process has become. */
    public Transport transport(int id) {
        return new SocketTransport(settings.withSelf(id), loop, servers, info(), thread, task -> afterLastTurn = task);
    }

    // In the loop

    private void begin() {
        servers.accept(socket -> {
            if (outcome.isDone()) {
                socket.close(false); // It dials again, and then reaches the node.
                return;
            } else if (open.size() >= settings.handshakeLimit() + seeds.size()) {
                open.iterator().next().fail("the handshake limit is reached");
            }
            connect(socket, LobbyConnection.ACCEPTED);
        });
        if (seeds.isEmpty()) {
            finish(Reply.Welcome.founding(card()));
        }
        for (int seed = 0; seed < seeds.size(); seed++) {
            news.put(seed, "has not answered");
            dial(seed, seeds.get(seed));
        }
    }

    private void dial(int seed, InetSocketAddress address) {
        if (outcome.isDone()) {
            return;
        } else if (address.isUnresolved()) {
            names.lookUp(address, all -> dialOneOf(seed, all), why -> onFailed(seed, why));
        } else {
            new Dial(loop, socket -> connect(socket, seed), problem -> onFailed(seed, Sockets.describe(problem)))
                    .start(Endpoint.Tcp.at(address), settings.handshakeTimeout());
        }
    }

    /** One address of each family may be one host's. Any more are several processes', as behind a service's name. */
    private void dialOneOf(int seed, List<InetSocketAddress> all) {
        shared.set(
                seed,
                all.stream()
                                .map(each -> each.getAddress().getAddress().length)
                                .distinct()
                                .count()
                        < all.size());
        dial(seed, all.get(failures[seed] % all.size()));
    }

    private void connect(SocketStream socket, int seed) {
        LobbyConnection connection = new LobbyConnection(this, socket, seed);
        open.add(connection);
        connection.start();
    }

    RecordBuffers recordBuffers() {
        if (recordBuffers == null) {
            recordBuffers = new RecordBuffers();
        }
        return recordBuffers;
    }

    void ask(LobbyConnection connection) {
        if (outcome.isDone()) {
            connection.fail("it has joined");
            return;
        } else if (servers.awaitsInterface()) {
            endpoints.addAll(servers.bindFacingRoot(connection.localAddress()));
        }
        connection.write(new Frame.Apply(settings.setup().describe(), card().encode()));
    }

    private PeerInfo info() {
        return new PeerInfo(LocalHost.NAME, endpoints);
    }

    private Card card() {
        return new Card(name, life, AddressBook.contactOf(info()));
    }

    Reply answer() {
        return new Reply.Alone(life);
    }

    void onReply(LobbyConnection connection, int seed, Reply reply) {
        if (reply instanceof Reply.Alone && shared.get(seed)) {
            // One process cannot speak for the others of that name, and one of those may be in a tree.
            connection.fail("its name has several addresses, and the one that was asked is in no tree");
            return;
        } else if (reply instanceof Reply.Alone alone) {
            note(seed, "is in no tree yet", new Founding.Unattached(seed, alone.life() == life));
        } else if (reply instanceof Reply.Wait) {
            note(seed, "is in a tree that has yet to admit it", new Founding.Unsure(seed));
        } else {
            finish(reply);
        }
        later(seed, () -> ask(connection));
    }

    void onClosed(LobbyConnection connection, int seed, String why) {
        if (open.remove(connection) && seed != LobbyConnection.ACCEPTED) {
            onFailed(seed, why);
        }
    }

    private void onFailed(int seed, String why) {
        failures[seed]++;
        note(seed, "cannot be reached: " + why, new Founding.Unsure(seed));
        later(seed, () -> dial(seed, seeds.get(seed)));
    }

    private void note(int seed, String what, Input input) {
        news.put(seed, what);
        if (!founding.react(input).isEmpty()) {
            finish(Reply.Welcome.founding(card()));
        }
    }

    private void later(int seed, Runnable task) {
        long millis = Math.min(FIRST_PAUSE_MILLIS * ++attempts[seed], LONGEST_PAUSE_MILLIS);
        if (!outcome.isDone()) {
            loop.schedule(task, Duration.ofMillis(millis));
        }
    }

    /** Those who are asking here dial again, and then reach the node. */
    private void finish(Reply reply) {
        outcome.complete(reply);
        List.copyOf(open).forEach(connection -> connection.fail("it has joined"));
    }
}
