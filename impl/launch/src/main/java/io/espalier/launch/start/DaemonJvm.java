package io.espalier.launch.start;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The JVM that a daemon runs in, which is like this one. It shares its host with the job, so it is small. */
public final class DaemonJvm {
    static final String MAIN = "io.espalier.launch.daemon.HostDaemon";

    /** Names a file in which a daemon lists the classes that it loads. */
    static final String CLASS_LIST = "espalier.class.list";

    /** The processes of {@code espalier cluster} use them too. */
    public static final List<String> OPTIONS = List.of(
            "-XX:+UseSerialGC",
            // The optimising compiler makes warm fences up to three times as fast, but takes a daemon past 64 MiB.
            // Compiling after fewer calls speeds up cold fences, but passes 64 MiB too.
            "-XX:TieredStopAtLevel=1",
            "-XX:CICompilerCount=1",
            "-XX:-UsePerfData",
            "-Xss512k",
            // The default reserves 1 GiB, which counts against ulimit -v.
            "-XX:CompressedClassSpaceSize=64m",
            // Later JDKs warn of JNA, and JDK 17 lacks some of these options.
            "-XX:+IgnoreUnrecognizedVMOptions",
            "--enable-native-access=ALL-UNNAMED");

    /** It grows only with large results, whose fences take longer if the young generation cannot grow too. */
    private static final List<String> SMALL_HEAP = List.of("-Xms4m", "-XX:NewSize=2m", "-XX:MaxNewSize=32m");

    /** These replace the options above. With earlier compilation, a shorter warm-up does. */
    private static final List<String> STANDING =
            List.of("-XX:TieredStopAtLevel=4", "-XX:CICompilerCount=2", "-XX:NewSize=16m", "-Xms24m");

    private static final List<String> OWN_JARS =
            List.of("espalier-core", "espalier-node", "espalier-placement", "espalier-launch");

    private DaemonJvm() {}

    /** Returns the command that runs another of this module's programs in such a JVM. */
    public static List<String> command(Class<?> main) {
        List<String> command = new ArrayList<>(List.of(java()));
        command.addAll(OPTIONS);
        command.addAll(SMALL_HEAP);
        command.addAll(List.of("-cp", joined(classPath()), main.getName()));
        return command;
    }

    static String java() {
        return System.getProperty("java.home") + "/bin/java";
    }

    static List<String> options(boolean standing) {
        List<String> options = new ArrayList<>(OPTIONS);
        options.addAll(SMALL_HEAP);
        if (standing) {
            options.addAll(STANDING);
        }
        // The daemon raises the limit itself, once it has read the user's.
        options.add("-XX:-MaxFDLimit");
        String list = System.getProperty(CLASS_LIST);
        if (list != null) {
            options.add("-XX:DumpLoadedClassList=" + list);
        }
        return options;
    }

    /** Returns only the jars that a daemon needs, to save memory, or the whole class path if ours are folders. */
    static List<File> classPath() {
        List<File> all = Stream.of(System.getProperty("java.class.path", "").split(File.pathSeparator, -1))
                .<File>map(entry -> new File(entry).getAbsoluteFile())
                .filter(entry -> entry.exists())
                .toList();
        List<File> own = named(all, OWN_JARS);
        return own.size() < OWN_JARS.size()
                ? all
                : Stream.concat(own.stream(), named(all, List.of("jna-")).stream())
                        .toList();
    }

    private static List<File> named(List<File> entries, List<String> prefixes) {
        return entries.stream()
                .filter(entry ->
                        prefixes.stream().anyMatch(prefix -> entry.getName().startsWith(prefix)))
                .sorted()
                .toList();
    }

    static String joined(List<File> classPath) {
        return String.join(
                File.pathSeparator, classPath.stream().map(File::getPath).toList());
    }

    /** A class-data archive can hold nothing from a folder. */
    static boolean isFromJars() {
        return classPath().stream().allMatch(entry -> entry.isFile());
    }

    /**
     * Returns where the class-data archive is, or is to be made: beside the jars, or else in the user's cache. The name
     * changes with all that would make it stale.
     */
    static File archive() {
        List<File> classPath = classPath();
        List<String> facts =
                new ArrayList<>(Arrays.asList(java(), Runtime.version().toString()));
        classPath.forEach(jar -> facts.add(jar + " " + jar.length() + " " + jar.lastModified()));
        String name = "daemon-" + Integer.toHexString(facts.hashCode()) + ".jsa";
        File jars = new File(String.valueOf(classPath.get(0).getParent()));
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        if (cache.isEmpty()) {
            cache = System.getenv().getOrDefault("HOME", System.getProperty("user.home", "")) + "/.cache";
        }
        return jars.canWrite() || new File(jars, name).exists()
                ? new File(jars, name)
                : new File(cache + "/espalier" + jars, name);
    }
}
