package io.espalier.node.net.socket;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * A transport's selector, tasks and timeouts. A thread is <em>in the loop</em> while it holds the loop's lock, and only
 * then touches the transport's state. {@link IoThread} says who takes the turns.
 *
 * <p>A turn calls the node, and so takes the node's lock inside this one. The node therefore only ever tries this one.
 */
final class EventLoop {
    /** More would not stay in the cache until it is decoded. */
    private static final int MOST_READ_BYTES = 256 << 10;

    /** Then the sockets have their turn. */
    private static final int TASKS_PER_TURN = 1024;

    private static final long NANOS_PER_MILLI = 1_000_000;

    /** Causes may form a circle. */
    private static final int DEEPEST_CAUSE = 16;

    /** Whom a registered channel tells that it is ready. */
    interface Handler {
        void onReady(int operations);
    }

    // All connections share these, and keep nothing in them from one call to the next.
    final GrowingBuffer readBuffer = new GrowingBuffer(MOST_READ_BYTES);
    final WriteBuffer writeBuffer = new WriteBuffer();

    final Selector selector;

    private final ReentrantLock lock = new ReentrantLock();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> writes = new ArrayDeque<>();
    private final Queue<SelectionKey> ready = new ArrayDeque<>();
    private final Consumer<SelectionKey> onSelected = ready::add;
    private final Timeouts timeouts = new Timeouts();

    /** Made ahead, because a lack of memory is the likeliest reason to need it. */
    private final InternalError death;

    private volatile @Nullable Consumer<Throwable> onError;
    private volatile boolean isSelecting;
    private volatile boolean isStopped;
    private volatile boolean isDead;

    EventLoop(int node) {
        this("node " + node);
    }

    EventLoop(String owner) {
        this.death = new InternalError("the event loop of " + owner + " has died");
        try {
            this.selector = Selector.open();
        } catch (IOException e) {
            throw new UncheckedIOException(owner + " cannot open a selector: " + Sockets.describe(e), e);
        }
    }

    // From any thread

    /** Once the loop has stopped, the task is dropped, as any network drops what is sent after the close. */
    void execute(Runnable task) {
        if (!isStopped) {
            tasks.add(task);
            wakeIfSelecting();
        }
    }

    /**
     * Enters the loop at once if no thread is in it and no task waits, or else returns false. Then {@link #exit} must
     * follow. The thread that is in the loop may enter it again.
     *
     * @throws InternalError if the loop has died
     */
    @SuppressWarnings("lock:method.guarantee.violated") // It releases only the hold that it has just taken.
    boolean tryEnter() {
        if (isDead) {
            throw death;
        } else if (!lock.tryLock()) {
            return false;
        } else if (isStopped || !tasks.isEmpty()) {
            lock.unlock();
            return false;
        }
        return true;
    }

    @SuppressWarnings("lock:method.guarantee.violated") // It releases only the hold that tryEnter has taken.
    void exit() {
        try {
            if (lock.getHoldCount() == 1) {
                write();
            }
        } finally {
            lock.unlock();
        }
    }

    void wakeIfSelecting() {
        if (isSelecting) {
            selector.wakeup();
        }
    }

    void reportTo(Consumer<Throwable> listener) {
        onError = listener;
    }

    /** Ends the node. */
    void report(Throwable problem) {
        Error error = errorIn(problem);
        Consumer<Throwable> listener = onError;
        if (listener != null) {
            listener.accept(error == null ? problem : error);
        }
    }

    /** Returns the error that the problem is or has as a cause, if any. */
    static @Nullable Error errorIn(Throwable problem) {
        @Nullable Throwable cause = problem;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++) {
            if (cause instanceof Error error) {
                return error;
            }
            cause = cause.getCause();
        }
        return null;
    }

    void stop() {
        isStopped = true;
        selector.wakeup();
    }

    boolean isStopped() {
        return isStopped;
    }

    // From within the loop

    SelectionKey register(SelectableChannel channel, int operations, Handler handler) throws ClosedChannelException {
        SelectionKey key = channel.register(selector, operations, handler);
        wakeIfSelecting();
        return key;
    }

    /** Returns what cancels the timeout. */
    Runnable schedule(Runnable task, Duration delay) {
        Runnable cancel = timeouts.add(task, NANOSECONDS.convert(delay));
        wakeIfSelecting();
        return cancel;
    }

    /** Runs it before the thread leaves the loop, so that all that it has for a peer by then goes in one call. */
    void writeLater(Runnable write) {
        writes.add(write);
    }

    // From the thread whose turn it is

    /** Waits at most this long for work, and does it. Returns whether a channel was ready. */
    @SuppressWarnings("lock:method.guarantee.violated") // It releases only the hold that it has taken.
    boolean turn(long mostNanos) {
        select(mostNanos);
        boolean wasReady = !ready.isEmpty();
        lock.lock();
        try {
            work();
        } catch (RuntimeException | Error problem) {
            report(problem);
        } finally {
            lock.unlock();
        }
        return wasReady;
    }

    private void select(long mostNanos) {
        isSelecting = true;
        try {
            // An error leaves the rest of a turn's work for the next.
            boolean hasWork = !tasks.isEmpty() || !ready.isEmpty() || !writes.isEmpty();
            long nanos = hasWork ? 0 : Math.min(mostNanos, timeouts.nanosToNext());
            if (nanos <= 0) {
                selector.selectNow(onSelected);
            } else {
                selector.select(onSelected, (nanos - 1) / NANOS_PER_MILLI + 1);
            }
        } catch (IOException | ClosedSelectorException e) {
            isDead = true;
            isStopped = true;
            death.addSuppressed(e);
            report(death);
        } finally {
            isSelecting = false;
        }
    }

    private void work() {
        for (SelectionKey key = ready.poll(); key != null; key = ready.poll()) {
            if (key.isValid() && key.attachment() instanceof Handler handler) {
                handler.onReady(key.readyOps());
            }
        }
        for (int count = 0; count < TASKS_PER_TURN && !tasks.isEmpty(); count++) {
            tasks.remove().run();
        }
        timeouts.runDue();
        write();
    }

    private void write() {
        for (Runnable write = writes.poll(); write != null; write = writes.poll()) {
            write.run();
        }
        writeBuffer.forget();
    }

    /** Closes every channel and the selector, after the last turn. */
    @SuppressWarnings("lock:method.guarantee.violated") // It releases only the hold that it has taken.
    void close(Runnable closingChannels) {
        lock.lock();
        try {
            closingChannels.run();
            if (selector.isOpen()) {
                for (SelectionKey key : selector.keys()) {
                    Sockets.close(key.channel());
                }
            }
        } finally {
            Sockets.close(selector);
            tasks.clear();
            lock.unlock();
        }
    }
}
