package io.espalier.launch.os;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The variables that differ between our JVMs and the job. The shell that starts a JVM saves each under a prefix, with
 * {@code =} before its value or empty if it is unset. The command's {@code java.bash} does so for the launcher.
 */
public final class JvmVariables {
    /** They are meant for the job's own JVMs. In ours a collector would clash, and a log would join the job's output. */
    public static final List<String> OPTIONS = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private static final String PREFIX = "ESPALIER_SAVED_";

    /** The JVM would take SIGUSR2 for itself, and each thread 64 MiB of address space for malloc. */
    private static final String OURS = "_JAVA_SR_SIGNUM=50 MALLOC_ARENA_MAX=2";

    /** The java command may lengthen the library path. */
    private static final List<String> CHANGED = List.of("_JAVA_SR_SIGNUM", "MALLOC_ARENA_MAX", "LD_LIBRARY_PATH");

    private JvmVariables() {}

    /** Returns the commands by which {@code sh} sets the variables up for a JVM. */
    public static String script() {
        return Stream.concat(OPTIONS.stream(), CHANGED.stream())
                .map(name -> PREFIX + name + "=\"${" + name + "+=$" + name + "}\"")
                .collect(Collectors.joining(" ", "export ", " " + OURS + "; unset " + String.join(" ", OPTIONS)));
    }

    static Map<String, String> restored(Map<String, String> ofJvm) {
        Map<String, String> variables = new LinkedHashMap<>(ofJvm);
        ofJvm.forEach((name, saved) -> {
            if (name.startsWith(PREFIX)) {
                variables.remove(name);
                if (saved.isEmpty()) {
                    variables.remove(name.substring(PREFIX.length()));
                } else {
                    variables.put(name.substring(PREFIX.length()), saved.substring(1));
                }
            }
        });
        return variables;
    }
}
