package io.espalier.launch.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Platform;
import io.espalier.core.Ranks;
import io.espalier.node.time.RunningTime;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the kernel knows of this process. Arguments, variables and directories are {@linkplain Raw raw}. */
public final class ThisProcess {
    private static final int MOST_CPUS = 1 << 16;
    private static final int LONGEST_PATH = 4096;
    private static final long SIG_DFL = 0;
    private static final long SIG_IGN = 1;

    private ThisProcess() {}

    /** Sets up a process whose standard streams and children belong to the job. It must come before all else here. */
    public static void prepare() throws IOException {
        // Without this, JNA starts ldconfig.
        System.setProperty("jna.platform.library.path", "/usr/lib");
        // JNA would copy its library to the user's cache folder, which may be mounted noexec.
        System.setProperty("jna.boot.library.path", besideJna("native/com/sun/jna/" + Platform.RESOURCE_PREFIX));
        // Logging makes a Path of this, which fails if the locale cannot hold the directory's name.
        System.setProperty("user.dir", "/proc/self/cwd");
        // The library's warnings speak of node numbers. The launcher reports the same events by host and rank.
        LogManager.getLogManager().reset();
        // If it is ignored, the kernel drops the children's statuses.
        Libc.checked(() -> Libc.signal(Libc.SIGCHLD, SIG_DFL));
        FileLimit.raise();
    }

    private static String besideJna(String path) {
        return Stream.of(System.getProperty("java.class.path", "").split(File.pathSeparator, -1))
                .<File>map(entry -> new File(entry).getAbsoluteFile())
                .filter(jar -> jar.getName().startsWith("jna-"))
                .map(jar -> jar.getParent() + "/" + path)
                .collect(Collectors.joining(File.pathSeparator));
    }

    public static List<String> lastArguments(int count) throws IOException {
        List<String> all = strings("cmdline");
        return all.subList(all.size() - count, all.size());
    }

    /** Returns the variables as they were before the JVM was set up. */
    public static Map<String, String> environment() throws IOException {
        return JvmVariables.restored(variables(strings("environ")));
    }

    /** Returns the {@link #environment} as entries of the form {@code NAME=VALUE}. */
    public static List<String> entries() throws IOException {
        List<String> entries = new ArrayList<>();
        environment().forEach((name, value) -> entries.add(name + "=" + value));
        return entries;
    }

    /** Reads entries of the form {@code NAME=VALUE}. */
    public static Map<String, String> variables(List<String> entries) {
        Map<String, String> variables = new LinkedHashMap<>();
        for (String entry : entries) {
            int split = entry.indexOf('=');
            if (split > 0) {
                variables.putIfAbsent(entry.substring(0, split), entry.substring(split + 1));
            }
        }
        return variables;
    }

    private static List<String> strings(String file) throws IOException {
        List<String> parts = List.of(
                Files.readString(Path.of("/proc/self", file), ISO_8859_1).split("\0", -1));
        return parts.subList(0, parts.size() - 1);
    }

    /** Sets a variable for native libraries. Children do not get it. */
    public static void setVariable(String name, String value) throws SystemException {
        Libc.checked(() -> Libc.setenv(name, value, 1));
    }

    public static String directory() throws SystemException {
        return link("/proc/self/cwd");
    }

    /** If standard input was closed, the first file that the JVM opened has taken its place. */
    public static boolean hasInput() throws SystemException {
        return !link("/proc/self/fd/0").equals(System.getProperty("java.home") + "/lib/modules");
    }

    public static boolean outputAndErrorsAreOne() throws SystemException {
        return link("/proc/self/fd/1").equals(link("/proc/self/fd/2"));
    }

    private static String link(String path) throws SystemException {
        byte[] target = new byte[LONGEST_PATH];
        return new String(target, 0, (int) Libc.checked(() -> Libc.readlink(path, target, LONGEST_PATH)), ISO_8859_1);
    }

    public static String hostName() throws IOException {
        return Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0);
    }

    public static int user() {
        return Libc.getuid();
    }

    public static int group() {
        return Libc.getgid();
    }

    /** Returns the CPUs of the calling thread, which its children inherit. */
    public static Ranks cpus() throws SystemException {
        long[] mask = new long[MOST_CPUS / Long.SIZE];
        Libc.checked(() -> Libc.sched_getaffinity(0, MOST_CPUS / Byte.SIZE, mask));
        return Ranks.of(BitSet.valueOf(mask).stream());
    }

    /** Binds the calling thread, and returns whether it got exactly these CPUs. */
    public static boolean bind(Ranks cpus) throws SystemException {
        BitSet mask = new BitSet();
        cpus.stream().forEach(cpu -> mask.set(cpu));
        long[] words = mask.toLongArray();
        return Libc.sched_setaffinity(0, (long) words.length * Long.BYTES, words) == 0 && cpus().equals(cpus);
    }

    /** From now on, reading the terminal from the background fails, where it would have suspended the process. */
    public static void keepRunningInBackground() throws SystemException {
        Libc.checked(() -> Libc.signal(Libc.SIGTTIN, SIG_IGN));
    }

    /** Stops the whole process, and returns when it is continued. */
    public static void suspend() {
        RunningTime.without(() -> Background.loudly(() -> Libc.checked(() -> Libc.raise(Libc.SIGSTOP))));
    }

    /** Exits at once. The JVM's own way waits 300 ms for threads that are in a system call. */
    public static void exit(int status) {
        Libc._exit(status);
    }
}
