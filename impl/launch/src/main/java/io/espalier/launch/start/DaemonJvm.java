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

    /** A job of a few hundred fences would otherwise end before their code is compiled. */
    private static final List<String> FRESH = List.of("-XX:Tier3InvocationThreshold=60");

    /** These replace the options above. */
    private static final List<String> STANDING = List.of(
            // The optimising compiler alone, early, and with less inlining, is through in half the time.
            "-XX:TieredStopAtLevel=4",
            "-XX:-TieredCompilation",
            "-XX:CompileThreshold=1000",
            "-XX:MaxInlineLevel=9",
            "-XX:FreqInlineSize=120",
            "-XX:InlineSmallCode=1200",
            "-XX:LoopUnrollLimit=0",
            // Otherwise it leaves out what the warm-up has not met, and compiles again in a user's job.
            "-XX:PerMethodTrapLimit=0",
            "-XX:PerBytecodeTrapLimit=0",
            // A fence's data is kept until its job ends, so it is not copied to and fro, nor does the heap grow by
            // steps.
            "-Xms64m",
            "-XX:NewSize=12m",
            "-XX:MaxNewSize=12m",
            "-XX:PretenureSizeThreshold=256k");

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
        options.addAll(standing ? STANDING : FRESH);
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
        return Stream.of(System.getProperty("java.class.path", "").split(File.pathSeparator, -1))
                .allMatch(entry -> new File(entry).isFile());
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
