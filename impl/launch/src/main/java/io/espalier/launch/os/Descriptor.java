package io.espalier.launch.os;

import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/** A file descriptor. Its calls block, even if another process that shares it has made it non-blocking. */
public final class Descriptor {
    public static final Descriptor INPUT = new Descriptor(0);
    public static final Descriptor OUTPUT = new Descriptor(1);
    public static final Descriptor ERRORS = new Descriptor(2);

    /** Gives a child {@code /dev/null}. */
    public static final Descriptor NOTHING = new Descriptor(-1);

    private static final int O_CLOEXEC = 0x80000;
    private static final int POLLIN = 1;
    private static final int POLLOUT = 4;

    final int number;

    private final AtomicBoolean closed = new AtomicBoolean();

    /** The two ends of a pipe. */
    public record Pipe(Descriptor reading, Descriptor writing) {}

    private Descriptor(int number) {
        this.number = number;
    }

    /** Returns one that this process was started with. */
    public static Descriptor inherited(int number) {
        return new Descriptor(number);
    }

    public static Pipe pipe() throws SystemException {
        int[] ends = new int[2];
        Libc.checked(() -> Libc.pipe2(ends, O_CLOEXEC));
        return new Pipe(new Descriptor(ends[0]), new Descriptor(ends[1]));
    }

    public int number() {
        return number;
    }

    public boolean isTerminal() {
        return Libc.isatty(number) == 1;
    }

    /** Returns whether a read would not block, after waiting up to this long for that. */
    public boolean awaitReadable(int millis) throws SystemException {
        return poll(POLLIN, millis);
    }

    /** Returns whether the pipe has no writer left, after waiting up to this long for that. It may still hold data. */
    public boolean awaitNoWriter(int millis) throws SystemException {
        return poll(0, millis);
    }

    /** Returns how many bytes were read, which is 0 only at the end. */
    public int read(byte[] buffer) throws SystemException {
        return blocking(POLLIN, () -> Libc.read(number, buffer, buffer.length));
    }

    public void write(byte[] bytes) throws SystemException {
        for (byte[] left = bytes; left.length > 0; ) {
            byte[] next = left;
            int written = blocking(POLLOUT, () -> Libc.write(number, next, next.length));
            left = Arrays.copyOfRange(next, written, next.length);
        }
    }

    /** No other thread may still be using it, or that one would reach whatever gets the number next. */
    public void close() {
        if (!closed.getAndSet(true)) {
            // Linux frees the number whatever it returns, and a pipe has nothing left to write.
            Libc.close(number);
        }
    }

    /** Returns a stream for a reader that buffers. */
    public InputStream asStream() {
        Descriptor source = this;
        return new InputStream() {
            @Override
            public int read() throws SystemException {
                byte[] one = new byte[1];
                return source.read(one) == 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws SystemException {
                byte[] piece = new byte[length];
                int count = source.read(piece);
                System.arraycopy(piece, 0, buffer, offset, count);
                return count == 0 && length > 0 ? -1 : count;
            }
        };
    }

    private int blocking(int events, LongSupplier call) throws SystemException {
        while (true) {
            try {
                return (int) Libc.checked(call);
            } catch (SystemException e) {
                if (e.error != Libc.EAGAIN) {
                    throw e;
                }
                poll(events, -1);
            }
        }
    }

    private boolean poll(int events, int millis) throws SystemException {
        return Libc.checked(() -> Libc.poll(new int[] {number, events}, 1, millis)) > 0;
    }
}
