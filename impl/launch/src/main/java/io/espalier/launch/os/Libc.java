package io.espalier.launch.os;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.function.LongSupplier;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The system calls that the JDK lacks, for 64-bit little-endian Linux. */
final class Libc {
    static final int ENOENT = 2;
    static final int EINTR = 4;
    static final int EIO = 5;
    static final int ENOEXEC = 8;
    static final int EAGAIN = 11;
    static final int EACCES = 13;
    static final int ENOTDIR = 20;
    static final int EPIPE = 32;

    static final int SIGTERM = 15;
    static final int SIGCHLD = 17;
    static final int SIGSTOP = 19;
    static final int SIGTTIN = 21;

    static {
        Native.register(Libc.class, "c");
    }

    private Libc() {}

    /** Repeats a call that a signal interrupts, and throws if it fails. */
    static long checked(LongSupplier call) throws SystemException {
        while (true) {
            long result = call.getAsLong();
            int error = result < 0 ? Native.getLastError() : 0;
            if (error == 0) {
                return result;
            } else if (error != EINTR) {
                throw new SystemException(error);
            }
        }
    }

    /** Throws if a call that returns its error, as those of {@code posix_spawn} do, has failed. */
    static void require(int error) throws SystemException {
        if (error != 0) {
            throw new SystemException(error);
        }
    }

    static native String strerror(int error);

    static native int pipe2(int[] ends, int flags);

    static native long read(int descriptor, byte[] buffer, long length);

    static native long write(int descriptor, byte[] buffer, long length);

    static native int poll(int[] descriptorAndEvents, long count, int millis);

    static native int close(int descriptor);

    static native int isatty(int descriptor);

    static native int access(byte[] path, int mode);

    static native int chdir(byte[] folder);

    static native int fchdir(int descriptor);

    static native int open(byte[] path, int flags);

    static native long readlink(String link, byte[] buffer, long length);

    static native int setenv(String name, String value, int overwrite);

    static native int getuid();

    static native int getgid();

    static native int kill(int process, int signal);

    static native int raise(int signal);

    static native int prlimit(int process, int resource, long @Nullable [] limits, long @Nullable [] previous);

    static native long signal(int signal, long handler);

    static native int waitid(int kind, int process, int[] information, int options);

    static native void _exit(int status);

    static native int sched_getaffinity(int thread, long length, long[] mask);

    static native int sched_setaffinity(int thread, long length, long[] mask);

    static native int posix_spawn(
            int[] process, byte[] path, Pointer actions, Pointer attributes, Pointer arguments, Pointer environment);

    static native int posix_spawn_file_actions_init(Pointer actions);

    static native int posix_spawn_file_actions_destroy(Pointer actions);

    static native int posix_spawn_file_actions_adddup2(Pointer actions, int from, int to);

    static native int posix_spawn_file_actions_addopen(Pointer actions, int to, String path, int flags, int mode);

    static native int posix_spawn_file_actions_addclose(Pointer actions, int descriptor);

    static native int posix_spawnattr_init(Pointer attributes);

    static native int posix_spawnattr_setflags(Pointer attributes, short flags);

    static native int posix_spawnattr_setsigmask(Pointer attributes, long[] signals);

    static native int posix_spawnattr_setsigdefault(Pointer attributes, long[] signals);
}
