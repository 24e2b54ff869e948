package io.espalier.launch.os;

import com.sun.jna.Memory;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A child process in a session of its own, with default signal handling. The JDK's processes would share the
 * terminal's signals, and get their arguments through the locale.
 */
public final class Child {
    private static final short SET_SIGNAL_DEFAULTS_MASK_AND_SESSION = 0x04 | 0x08 | 0x80;
    private static final int O_RDWR = 2;
    private static final int P_PID = 1;
    private static final int WNOHANG = 1;
    private static final int WEXITED = 4;
    private static final int WNOWAIT = 0x1000000;
    private static final int CLD_EXITED = 1;

    /** More than any C library needs for the two opaque structures. */
    private static final int STRUCTURE_BYTES = 1024;

    final int id;

    /** How a process ended. The signal is 0 if it exited by itself, and otherwise the status is 128 more. */
    public record Ending(int status, int signal) {}

    private Child(int id) {
        this.id = id;
    }

    /** Starts a program that is looked up in the child's own {@code PATH}. */
    public static Child start(List<String> command, Map<String, String> environment, Descriptor... descriptors)
            throws IOException {
        return start(SearchPath.of(environment).find(command.get(0)), command, environment, descriptors);
    }

    /**
     * Starts a file. Like {@code execvp}, it takes one of no known format for a shell script. All strings are
     * {@linkplain Raw raw}.
     *
     * @param descriptors become the child's 0, 1, 2 and so on; it gets no others
     */
    public static Child start(
            String file, List<String> command, Map<String, String> environment, Descriptor... descriptors)
            throws IOException {
        List<String> variables = new ArrayList<>();
        environment.forEach((name, value) -> variables.add(name + "=" + value));
        try {
            return spawn(file, command, variables, descriptors);
        } catch (SystemException e) {
            if (e.error != Libc.ENOEXEC) {
                throw e;
            }
            List<String> script = new ArrayList<>(List.of("sh", file));
            script.addAll(command.subList(1, command.size()));
            return spawn("/bin/sh", script, variables, descriptors);
        }
    }

    /** One at a time, since the C library refuses descriptors above a limit that another start has lowered. */
    private static synchronized Child spawn(
            String file, List<String> command, List<String> variables, Descriptor[] descriptors) throws IOException {
        try (Memory actions = new Memory(STRUCTURE_BYTES);
                Memory attributes = new Memory(STRUCTURE_BYTES)) {
            detach(attributes);
            Libc.require(Libc.posix_spawn_file_actions_init(actions));
            try {
                int openFiles = handOver(actions, descriptors);
                return new Child(FileLimit.spawn(openFiles, () -> {
                    int[] id = new int[1];
                    Libc.require(Libc.posix_spawn(
                            id, Raw.toC(file), actions, attributes, Raw.toC(command), Raw.toC(variables)));
                    return id[0];
                }));
            } finally {
                Libc.require(Libc.posix_spawn_file_actions_destroy(actions));
            }
        }
    }

    private static void detach(Memory attributes) throws IOException {
        long[] everySignal = new long[16];
        Arrays.fill(everySignal, -1);
        Libc.require(Libc.posix_spawnattr_init(attributes));
        Libc.require(Libc.posix_spawnattr_setsigdefault(attributes, everySignal));
        Libc.require(Libc.posix_spawnattr_setsigmask(attributes, new long[16]));
        if (Libc.posix_spawnattr_setflags(attributes, SET_SIGNAL_DEFAULTS_MASK_AND_SESSION) != 0) {
            throw new IOException(
                    "the C library cannot start a process in a new session; run needs glibc 2.26 or later");
        }
    }

    /** Returns how many files this process has open. */
    private static int handOver(Memory actions, Descriptor[] descriptors) throws IOException {
        // From the last to the first, so that our standard input can become a later one before it is replaced.
        for (int to = descriptors.length - 1; to >= 0; to--) {
            Libc.require(
                    descriptors[to].number < 0
                            ? Libc.posix_spawn_file_actions_addopen(actions, to, "/dev/null", O_RDWR, 0)
                            : Libc.posix_spawn_file_actions_adddup2(actions, descriptors[to].number, to));
        }
        // The JDK leaves its sockets and files open across exec.
        String[] open = new File("/proc/self/fd").list();
        if (open == null) {
            throw new IOException("cannot list /proc/self/fd; is /proc mounted, and is ulimit -n high enough?");
        }
        for (String number : open) {
            if (Integer.parseInt(number) >= descriptors.length) {
                Libc.require(Libc.posix_spawn_file_actions_addclose(actions, Integer.parseInt(number)));
            }
        }
        return open.length;
    }

    /** Waits for the end. The process stays a zombie until {@link #reap}, so its id cannot come to mean another. */
    public Ending await() throws SystemException {
        int[] information = new int[32];
        Libc.checked(() -> Libc.waitid(P_PID, id, information, WEXITED | WNOWAIT));
        int code = information[2];
        int number = information[6];
        return code == CLD_EXITED ? new Ending(number, 0) : new Ending(128 + number, number);
    }

    public void freeze() {
        kill(-id, Libc.SIGSTOP);
    }

    /** Signals the process alone, because helpers that do not expect the signal would end. */
    public void signal(int number) {
        kill(id, number);
    }

    public void terminate() {
        kill(-id, Libc.SIGTERM);
    }

    /** It fails only for a process that has ended or become another user's, and neither can be helped. */
    private static void kill(int target, int signal) {
        Libc.kill(target, signal);
    }

    public void reap() throws SystemException {
        Libc.checked(() -> Libc.waitid(P_PID, id, new int[32], WEXITED | WNOHANG));
    }
}
