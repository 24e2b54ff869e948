package io.espalier.node;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A TCP relay on loopback that a test can stall, cut, redirect and make change a byte. */
final class Relay implements AutoCloseable {
    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicInteger connections = new AtomicInteger();
    private final AtomicLong readsFromDiallers = new AtomicLong();
    private volatile InetSocketAddress target;

    /** What the diallers have sent. */
    final ByteArrayOutputStream overheard = new ByteArrayOutputStream();

    /** What the target has sent. */
    final ByteArrayOutputStream answers = new ByteArrayOutputStream();

    /** Each connection has two. */
    final AtomicInteger endedStreams = new AtomicInteger();

    // How many bytes pass before one is changed, if that is not negative.
    private final AtomicLong intactFromDiallers = new AtomicLong(-1);
    private final AtomicLong intactFromTarget = new AtomicLong(-1);

    private volatile CountDownLatch resumed = new CountDownLatch(0);

    Relay(InetSocketAddress target) throws IOException {
        this.target = target;
        threads.execute(this::accept);
    }

    InetSocketAddress address() {
        return (InetSocketAddress) server.getLocalSocketAddress();
    }

    /** Returns how many bytes have passed, in both directions. */
    long bytes() {
        return (long) overheard.size() + answers.size();
    }

    int connections() {
        return connections.get();
    }

    /** A test measures time by it: a node that waits speaks once or twice in each heartbeat. */
    void awaitWordsFromDiallers(int count) {
        long enough = readsFromDiallers.get() + count;
        Nodes.await(() -> readsFromDiallers.get() >= enough);
    }

    /** Later connections go there. */
    void redirect(InetSocketAddress other) {
        target = other;
    }

    /** Until {@link #resume}, nothing passes from the target to the diallers. */
    void stall() {
        resumed = new CountDownLatch(1);
    }

    void resume() {
        resumed.countDown();
    }

    /** Changes one byte in a direction, once so many more have passed. */
    void changeByte(boolean fromTarget, int after) {
        (fromTarget ? intactFromTarget : intactFromDiallers).set(after);
    }

    void cut() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** Does to the diallers what a proxy's exit does. The target is told nothing, so it does not dial them itself. */
    void exitTowardsDiallers() throws IOException {
        stall();
        server.close();
        for (Socket socket : sockets) {
            if (socket.getLocalPort() == server.getLocalPort() && !socket.isClosed() && !socket.isOutputShutdown()) {
                socket.shutdownOutput();
            }
        }
    }

    private void accept() {
        try {
            while (true) {
                Socket dialler = server.accept();
                connections.incrementAndGet();
                sockets.add(dialler);
                connect(dialler);
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void connect(Socket dialler) {
        Socket onward = new Socket();
        sockets.add(onward);
        try {
            // Left to itself the kernel lets this grow to many megabytes, which a stall would first have to fill.
            onward.setReceiveBufferSize(256 << 10);
            onward.connect(target);
            threads.execute(() -> pump(dialler, onward, false));
            threads.execute(() -> pump(onward, dialler, true));
        } catch (IOException targetIsGone) {
            closeQuietly(dialler);
        }
    }

    private void pump(Socket from, Socket to, boolean fromTarget) {
        byte[] buffer = new byte[1 << 16];
        try {
            for (int count = 0; count >= 0; count = from.getInputStream().read(buffer)) {
                if (fromTarget) {
                    resumed.await();
                } else {
                    readsFromDiallers.incrementAndGet();
                }
                (fromTarget ? answers : overheard).write(buffer, 0, count);
                long intact = (fromTarget ? intactFromTarget : intactFromDiallers).getAndAdd(-count);
                if (intact >= 0 && intact < count) {
                    buffer[(int) intact] ^= 1;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
            if (!server.isClosed()) {
                to.shutdownOutput();
            }
        } catch (IOException | InterruptedException cut) {
            // One end has reset its connection, or the test has cut it. The other must notice too.
            if (!server.isClosed()) {
                closeQuietly(from);
                closeQuietly(to);
            }
        }
        endedStreams.incrementAndGet();
    }

    private static void closeQuietly(Socket socket) {
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // It is closed all the same.
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        cut();
        threads.shutdownNow();
    }
}
