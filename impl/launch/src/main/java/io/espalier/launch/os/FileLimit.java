package io.espalier.launch.os;

/**
 * The limit on open files. This process needs several for each rank and takes all that it may. Its children get the
 * user's limit, because programs that call {@code select} rely on it. The JVM must run with {@code -XX:-MaxFDLimit}.
 */
final class FileLimit {
    private static final int RLIMIT_NOFILE = 7;
    private static final int THIS_PROCESS = 0;

    /** The soft and the hard limit as they came, or zeros before {@link #raise}. */
    private static final long[] USERS = new long[2];

    /** Starts a process, and returns its id. */
    interface Spawn {
        int run() throws SystemException;
    }

    private FileLimit() {}

    static synchronized void raise() throws SystemException {
        if (USERS[1] == 0) {
            Libc.checked(() -> Libc.prlimit(THIS_PROCESS, RLIMIT_NOFILE, null, USERS));
            set(USERS[1]);
        }
    }

    /** Gives the new process the user's limit, which {@code posix_spawn} has no way to do. */
    static synchronized int spawn(int openFiles, Spawn spawn) throws SystemException {
        if (USERS[0] == USERS[1]) {
            return spawn.run();
        } else if (openFiles > USERS[0] / 4 * 3) {
            // Under the user's limit our other threads could open nothing, so the child gets it an instant late.
            int child = spawn.run();
            // Only a child that has become another user's refuses, and that one sets its own limits.
            Libc.prlimit(child, RLIMIT_NOFILE, USERS, null);
            return child;
        }
        set(USERS[0]);
        try {
            return spawn.run();
        } finally {
            set(USERS[1]);
        }
    }

    private static void set(long soft) throws SystemException {
        Libc.checked(() -> Libc.prlimit(THIS_PROCESS, RLIMIT_NOFILE, new long[] {soft, USERS[1]}, null));
    }
}
