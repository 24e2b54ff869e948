package io.espalier.launch.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Native;
import io.espalier.launch.os.Raw;
import java.io.IOException;
import java.util.Optional;

/** The calls into libc that hosting libpmix needs, for 64-bit little-endian Linux. Paths are raw. */
final class Posix {
    static final int CLOSE_ON_EXEC = 0x80000;
    static final int NON_BLOCKING = 0x800;

    private static final int X_OK = 1;
    private static final int LONGEST_PATH = 4096;

    static {
        Native.register(Posix.class, "c");
    }

    private Posix() {}

    /** Returns the result of the call that was just made, unless it is a failure. */
    static int checked(String call, int result) throws IOException {
        if (result < 0) {
            throw new IOException(call + " failed: " + strerror(Native.getLastError()));
        }
        return result;
    }

    /** Returns the absolute path without links, or nothing if there is no such file. */
    static Optional<String> realPath(String path) {
        byte[] real = new byte[LONGEST_PATH];
        if (realpath(Raw.toC(path), real) == 0) {
            return Optional.empty();
        }
        String padded = new String(real, ISO_8859_1);
        return Optional.of(padded.substring(0, padded.indexOf('\0')));
    }

    /** Returns whether it may be executed, and is no folder. */
    static boolean isProgram(String path) {
        return access(Raw.toC(path), X_OK) == 0 && access(Raw.toC(path + "/"), X_OK) != 0;
    }

    /** Returns the first bytes of a file, or none if it cannot be read. The JDK cannot open every raw path. */
    static String startOf(String path, int length) {
        // Opening a named pipe would otherwise wait for a writer.
        int file = open(Raw.toC(path), CLOSE_ON_EXEC | NON_BLOCKING);
        if (file < 0) {
            return "";
        }
        byte[] start = new byte[length];
        long count = pread(file, start, length, 0);
        close(file);
        return new String(start, 0, (int) Math.max(0, count), ISO_8859_1);
    }

    private static native String strerror(int error);

    private static native long realpath(byte[] path, byte[] real);

    static native int open(byte[] path, int flags);

    private static native int access(byte[] path, int mode);

    private static native long pread(int descriptor, byte[] buffer, long length, long offset);

    /** Linux frees the descriptor whatever the result, and nothing is written to these. */
    static native void close(int descriptor);

    static native int dup(int descriptor);

    static native int dup3(int from, int to, int flags);

    static native int socket(int family, int type, int protocol);

    static native int bind(int socket, byte[] address, int length);

    static native int listen(int socket, int backlog);

    static native int shutdown(int socket, int how);

    static native int getsockname(int socket, byte[] address, int[] length);

    static native int getsockopt(int socket, int level, int option, int[] value, int[] length);
}
