package io.espalier.node.net.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Identity;
import io.espalier.core.node.Envelope;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.Outbox;
import io.espalier.node.net.Transport;
import io.espalier.node.wire.Handshake;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Transports on loopback, without nodes. A peer whose listener blocks reads nothing more. */
class SocketTransportTest {
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final int SIZE = 9;
    private static final int MORE_THAN_A_SOCKET_TAKES = 32 << 20;
    private static final Envelope HELLO = new Envelope(0, 0, new FenceMessage.Poll(1, false));

    private final List<Peer> peers = new ArrayList<>();
    private final CompletableFuture<Void> resumed = new CompletableFuture<>();

    private static final class Peer implements Transport.Listener {
        final List<Envelope> heard = new CopyOnWriteArrayList<>();
        final CompletableFuture<Throwable> error = new CompletableFuture<>();
        final CompletableFuture<Void> met = new CompletableFuture<>();
        final EventLoop loop;
        final SocketTransport transport;
        volatile Consumer<Envelope> action = envelope -> {};

        Peer(SocketSettings settings) {
            loop = new EventLoop(settings.self());
            transport = new SocketTransport(settings, () -> null, loop);
        }

        @Override
        public Identity identity(int peer) {
            return new Identity(1, 1);
        }

        @Override
        public Optional<String> admit(int peer, Identity theirs, boolean isAnswer) {
            met.complete(null);
            return Optional.empty();
        }

        @Override
        public void onRefused(int peer, String reason) {}

        @Override
        public void onRefusal(String text) {}

        @Override
        public void onWarning(String text) {}

        @Override
        public void onError(Throwable problem) {
            error.complete(problem);
        }

        @Override
        public void onMessage(int from, Envelope envelope) {
            heard.add(envelope);
            action.accept(envelope);
        }

        @Override
        public void onBytes(int from) {}
    }

    private Peer start() {
        int id = peers.size();
        InetSocketAddress root = id == 0
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)
                : peers.get(0).transport.rootAddress().orElseThrow();
        Setup setup = new Setup(
                SIZE,
                SIZE,
                0,
                Shape.flat(),
                Release.TREE,
                Routing.TREE,
                1 << 28,
                Setup.WINDOW,
                Setup.WINDOW_BYTES,
                Setup.HOLD_LIMIT);
        Peer peer = new Peer(new SocketSettings(
                id,
                setup,
                root,
                id == 0 ? List.of(root) : List.of(),
                List.of(),
                List.of(Endpoint.TCP),
                Path.of("."),
                Map.of(),
                Handshake.key("a secret of enough bytes".getBytes(UTF_8)),
                null,
                LONG,
                SIZE,
                host -> {
                    throw new UnknownHostException(host);
                }));
        peers.add(peer);
        peer.transport.start(peer);
        if (id > 0) {
            peer.met.join();
        }
        return peer;
    }

    private Peer startStalled() {
        Peer peer = start();
        peer.action = envelope -> resumed.join();
        peers.get(0).transport.send(List.of(peers.size() - 1), HELLO);
        until(() -> !peer.heard.isEmpty());
        return peer;
    }

    private static Envelope contribution(long group, int bytes) {
        Data data = new Data(List.of(new Data.Entry(0, Payload.wrap(new byte[bytes]))));
        return new Envelope(group, 0, new FenceMessage.Contribution(1, 0, data));
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(LONG).pollInterval(Duration.ofMillis(5)).until(condition);
    }

    private static long bytesInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
                + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum();
    }

    private static void awaitTasks(Peer peer) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        peer.loop.execute(() -> done.complete(null));
        done.join();
    }

    /** Waits as a caller of the node does. */
    private static void poll(Peer peer, BooleanSupplier isOver) {
        while (!isOver.getAsBoolean()) {
            peer.transport.poller().await(isOver::getAsBoolean, 1_000_000);
        }
    }

    @AfterEach
    void close() {
        resumed.complete(null);
        peers.forEach(peer -> peer.transport.close(Duration.ZERO).join());
    }

    @Test
    void aLargeMessageForManyStalledPeersIsNotCopied() {
        Peer root = start();
        IntStream.range(1, SIZE).forEach(id -> startStalled());
        List<Integer> all = IntStream.range(1, SIZE).boxed().toList();
        Envelope large = contribution(0, MORE_THAN_A_SOCKET_TAKES);
        long before = bytesInUse();
        root.transport.send(all, large);
        root.transport.send(all, HELLO);
        until(() -> root.transport.queued() == all.size());
        assertThat(bytesInUse() - before).isLessThan(MORE_THAN_A_SOCKET_TAKES / 2);
    }

    @Test
    void smallMessagesStayBehindALargeOneAndOutOfIt() {
        Peer root = start();
        Peer leaf = start();
        int count = 2000;
        for (int group = 0; group < count; group++) {
            root.transport.send(List.of(1), contribution(group, group % 100 == 50 ? 1 << 20 : 100));
            // The loop catches up now and then, which lets the next message be written by this thread.
            if (group % 10 == 0) {
                awaitTasks(root);
            }
        }
        until(() -> leaf.heard.size() == count);
        assertThat(leaf.heard)
                .map(envelope -> (int) envelope.group())
                .isEqualTo(IntStream.range(0, count).boxed().toList());
        assertThat(root.transport.queued()).isZero();
    }

    @Test
    void aMessageForSeveralPeersIsEachOnesOwnThoughTheyShareABuffer() {
        Peer root = start();
        List<Peer> leaves = List.of(start(), start());
        List<Envelope> sent = List.of(contribution(1, 10), contribution(2, 1 << 20), contribution(3, 10));
        root.loop.execute(() -> {
            root.transport.send(List.of(1), HELLO);
            sent.forEach(envelope -> root.transport.send(List.of(1, 2), envelope));
        });
        until(() -> leaves.get(0).heard.size() == 4 && leaves.get(1).heard.size() == 3);
        assertThat(leaves.get(0).heard).startsWith(HELLO).endsWith(sent.toArray(Envelope[]::new));
        assertThat(leaves.get(1).heard).isEqualTo(sent);
    }

    @Test
    void moreSmallMessagesInOneTurnThanAnOutboxHoldsAllArrive() {
        Peer root = start();
        Peer leaf = start();
        int count = 3 * Outbox.CAPACITY;
        root.loop.execute(() -> IntStream.range(0, count)
                .forEach(group -> root.transport.send(List.of(1), new Envelope(group, 0, HELLO.message()))));
        until(() -> leaf.heard.size() == count);
        assertThat(leaf.heard.get(count - 1).group()).isEqualTo(count - 1);
    }

    @Test
    void aWaitingThreadReadsTheSocketsAndTheLoopGoesOnWhenItHasLeft() {
        Peer root = start();
        Peer leaf = start();
        Set<Thread> readers = ConcurrentHashMap.newKeySet();
        root.action = envelope -> root.transport.send(List.of(1), envelope);
        leaf.action = envelope -> readers.add(Thread.currentThread());
        for (int left = 5000; !readers.contains(Thread.currentThread()); left--) {
            assertThat(left).as("tries left").isPositive();
            int before = leaf.heard.size();
            leaf.transport.send(List.of(0), HELLO);
            poll(leaf, () -> leaf.heard.size() > before);
        }
        readers.clear();
        leaf.transport.send(List.of(0), HELLO);
        until(() -> !readers.isEmpty());
        assertThat(readers).map(Thread::getName).containsExactly("espalier-1-io");
    }

    @Test
    void anInterruptedSenderDoesNotCloseTheSocket() {
        Peer root = start();
        Peer leaf = start();
        awaitTasks(leaf);
        Thread.currentThread().interrupt();
        leaf.transport.send(List.of(0), HELLO);
        leaf.transport.poller().await(() -> false, LONG.toNanos());
        assertThat(Thread.interrupted()).isTrue();
        until(() -> root.heard.size() == 1);
    }

    @Test
    void aCloseWithoutPatienceEndsOneThatWaits() {
        Peer root = start();
        startStalled();
        root.transport.send(List.of(1), contribution(0, MORE_THAN_A_SOCKET_TAKES));
        CompletableFuture<Void> patient = root.transport.close(Duration.ofDays(1));
        awaitTasks(root);
        assertThat(patient).isNotDone();
        assertThat(root.transport.close(Duration.ZERO)).succeedsWithin(LONG);
        assertThat(patient).isDone();
    }

    @Test
    void anErrorIsReportedThoughItIsWrapped() {
        Error error = new OutOfMemoryError("staged");
        Peer root = start();
        root.action = envelope -> {
            throw new IllegalStateException(new IllegalStateException(error));
        };
        start().transport.send(List.of(0), HELLO);
        assertThat(root.error).succeedsWithin(LONG).isSameAs(error);
    }

    @Test
    void anErrorInATaskIsReported() {
        Error error = new StackOverflowError("staged");
        Peer root = start();
        root.loop.execute(() -> {
            throw error;
        });
        assertThat(root.error).succeedsWithin(LONG).isSameAs(error);
    }

    @Test
    void aLoopThatDiesFailsSendsAndStillCloses() throws IOException {
        Peer root = start();
        root.loop.selector.close();
        assertThat(root.error).succeedsWithin(LONG).isInstanceOf(InternalError.class);
        assertThatThrownBy(() -> root.transport.send(List.of(1), HELLO)).isInstanceOf(InternalError.class);
        assertThat(root.transport.close(Duration.ofDays(1))).succeedsWithin(LONG);
    }
}
