package io.espalier.launch.os;

import com.sun.jna.Memory;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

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

    /**
     * Starts a program, which is looked up in the child's own {@code PATH}. All strings are {@linkplain Raw raw}.
     *
     * @param descriptors become the child's 0, 1, 2 and so on; it gets no others
     */
    public static Child start(List<String> command, Map<String, String> environment, Descriptor... descriptors)
            throws SystemException {
        List<String> variables = new ArrayList<>();
        environment.forEach((name, value) -> variables.add(name + "=" + value));
        SystemException refusal = new SystemException(Libc.ENOENT);
        for (String path : places(command.get(0), environment.getOrDefault("PATH", "/usr/bin:/bin"))) {
            try {
                return startFile(path, command, variables, descriptors);
            } catch (SystemException e) {
                refusal = e.isNotFound() ? refusal : e;
            }
        }
        throw refusal;
    }

    private static List<String> places(String program, String path) {
        return program.contains("/") || program.isEmpty()
                ? List.of(program)
                : Arrays.stream(path.split(":", -1))
                        .map(folder -> (folder.isEmpty() ? "." : folder) + "/" + program)
                        .toList();
    }

    /** Like {@code execvp}, it takes a file of no known format for a shell script. */
    private static Child startFile(String path, List<String> command, List<String> variables, Descriptor[] descriptors)
            throws SystemException {
        try {
            return spawn(path, command, variables, descriptors);
        } catch (SystemException e) {
            if (e.error != Libc.ENOEXEC) {
                throw e;
            }
            List<String> script = new ArrayList<>(List.of("sh", path));
            script.addAll(command.subList(1, command.size()));
            return spawn("/bin/sh", script, variables, descriptors);
        }
    }

    private static Child spawn(String path, List<String> command, List<String> variables, Descriptor[] descriptors)
            throws SystemException {
        try (Memory actions = new Memory(STRUCTURE_BYTES);
                Memory attributes = new Memory(STRUCTURE_BYTES)) {
            long[] everySignal = new long[16];
            Arrays.fill(everySignal, -1);
            Libc.posix_spawnattr_init(attributes);
            Libc.posix_spawnattr_setflags(attributes, SET_SIGNAL_DEFAULTS_MASK_AND_SESSION);
            Libc.posix_spawnattr_setsigdefault(attributes, everySignal);
            Libc.posix_spawnattr_setsigmask(attributes, new long[16]);
            Libc.posix_spawn_file_actions_init(actions);
            handOver(actions, descriptors);
            int[] id = new int[1];
            int error = Libc.posix_spawn(id, Raw.toC(path), actions, attributes, Raw.toC(command), Raw.toC(variables));
            Libc.posix_spawn_file_actions_destroy(actions);
            if (error != 0) {
                throw new SystemException(error);
            }
            return new Child(id[0]);
        }
    }

    private static void handOver(Memory actions, Descriptor[] descriptors) {
        // From the last to the first, so that our standard input can become a later one before it is replaced.
        for (int to = descriptors.length - 1; to >= 0; to--) {
            if (descriptors[to].number < 0) {
                Libc.posix_spawn_file_actions_addopen(actions, to, "/dev/null", O_RDWR, 0);
            } else {
                Libc.posix_spawn_file_actions_adddup2(actions, descriptors[to].number, to);
            }
        }
        // The JDK leaves its sockets and files open across exec.
        for (String open : Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0])) {
            if (Integer.parseInt(open) >= descriptors.length) {
                Libc.posix_spawn_file_actions_addclose(actions, Integer.parseInt(open));
            }
        }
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
        Libc.kill(-id, Libc.SIGSTOP);
    }

    /** Sends SIGUSR1 to the process alone, because it would end helpers that do not expect it. */
    public void alert() {
        Libc.kill(id, Libc.SIGUSR1);
    }

    public void terminate() {
        Libc.kill(-id, Libc.SIGTERM);
    }

    void reap() {
        Libc.waitid(P_PID, id, new int[32], WEXITED | WNOHANG);
    }
}
