package io.espalier.launch.start;

import io.espalier.launch.control.Briefing.Route;
import io.espalier.launch.control.Briefing.Target;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command lines that start daemons. Nothing of the job is in them. */
final class DaemonCommand {
    private static final String MAIN = "io.espalier.launch.daemon.HostDaemon";

    /** A daemon shares its host with the job, so start-up and memory matter more than peak speed. */
    private static final List<String> OPTIONS = List.of(
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Xms8m",
            "-Xmn4m",
            "-Xss512k",
            "-Xshare:auto",
            // Later JDKs warn of JNA and Netty, and JDK 17 lacks the second option.
            "-XX:+IgnoreUnrecognizedVMOptions",
            "--enable-native-access=ALL-UNNAMED");

    private DaemonCommand() {}

    static List<String> of(Route route, Target target) {
        String script = script(route);
        if (target.local()) {
            return List.of("/bin/sh", "-c", script);
        }
        // The login shell may be of any kind, and sees only one quoted word.
        List<String> call = List.of(target.login(), "exec /bin/sh -c " + quoted(script));
        List<String> command = new ArrayList<>(remoteShell(route.rsh()));
        command.addAll(call);
        return command;
    }

    private static List<String> remoteShell(String rsh) {
        if (rsh.isEmpty()) {
            return List.of("ssh", "-T", "-x", "-o", "BatchMode=yes", "-o", "ConnectTimeout=20");
        }
        return new File(rsh).isFile() ? List.of(rsh) : List.of("/bin/sh", "-c", "exec " + rsh + " \"$@\"", "rsh");
    }

    /** One step for all hosts, with all that the allocation has on them. Its standard input goes to every task. */
    static List<String> underSrun(Route route, List<Target> targets) {
        return List.of(
                "srun",
                "--mpi=none",
                "--job-name=espalier",
                "--nodes=" + targets.size(),
                "--ntasks=" + targets.size(),
                "--ntasks-per-node=1",
                "--nodelist=" + targets.stream().map(Target::host).collect(Collectors.joining(",")),
                "--whole",
                "--overlap",
                "--cpu-bind=none",
                "--input=all",
                "--kill-on-bad-exit=0",
                "--wait=0",
                "--export=ALL",
                "/bin/sh",
                "-c",
                // srun itself would say nothing until the other tasks had ended too.
                "(" + script(route) + ") 2>&1 || echo \"" + Starter.MARK + " ended $SLURMD_NODENAME\"");
    }

    private static String script(Route route) {
        List<String> classPath = Stream.of(
                        System.getProperty("java.class.path", "").split(File.pathSeparator, -1))
                .map(entry -> new File(entry).getAbsolutePath())
                .filter(entry -> new File(entry).exists())
                .toList();
        String own = Path.of(System.getProperty("java.home", ""), "bin", "java").toString();
        String choice = route.java().isEmpty()
                ? "java=" + quoted(own) + "; [ -x \"$java\" ] || java=java"
                : "java=" + quoted(route.java());
        String sought = route.java().isEmpty() ? own + " or on the PATH" : route.java();
        return String.join(
                "; ",
                choice,
                "[ -x \"$(command -v \"$java\")\" ] || "
                        + refusal("there is no Java at " + sought + "; install Java 17, or give --java"),
                "[ -e " + quoted(classPath.get(0)) + " ] || "
                        + refusal("Espalier is not there: it has no " + classPath.get(0)),
                "exec \"$java\" " + String.join(" ", OPTIONS) + " -cp "
                        + quoted(String.join(File.pathSeparator, classPath)) + " " + MAIN);
    }

    private static String refusal(String why) {
        return "{ printf '%s\\n' " + quoted(why) + "; exit 127; }";
    }

    private static String quoted(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
