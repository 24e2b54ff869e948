package io.espalier.launch.start;

import io.espalier.launch.control.DaemonConfig;
import io.espalier.launch.control.DaemonConfig.Route;
import io.espalier.launch.control.DaemonConfig.Target;
import io.espalier.launch.os.JvmVariables;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The command lines that start daemons. Nothing of the job is in them. */
final class DaemonCommand {
    /** Slurm signals every process of a step, and so reaches the ranks by itself. */
    private static final String SPARE = "trap '' USR1 USR2";

    private DaemonCommand() {}

    static List<String> of(DaemonConfig config, Target target) {
        String script = script(config);
        if (target.local()) {
            return List.of("/bin/sh", "-c", script);
        }
        // The login shell may be of any kind, and sees only one quoted word.
        List<String> call = List.of(target.login(), "exec /bin/sh -c " + quoted(script));
        List<String> command = new ArrayList<>(remoteShell(config.route().rsh()));
        command.addAll(call);
        return command;
    }

    private static List<String> remoteShell(String rsh) {
        if (rsh.isEmpty()) {
            return List.of("ssh", "-T", "-x", "-o", "BatchMode=yes", "-o", "ConnectTimeout=20");
        }
        return new File(rsh).isFile() ? List.of(rsh) : List.of("/bin/sh", "-c", "exec " + rsh + " \"$@\"", "rsh");
    }

    static List<String> underSrun(DaemonConfig config, Srun.Step step) {
        List<String> command = new ArrayList<>(step.command());
        // srun itself would say nothing until the other tasks had ended too.
        String reported = "exec 2>/dev/null; (" + script(config) + ") 2>&1 || echo \"" + Starter.MARK
                + " ended $SLURMD_NODENAME\"";
        command.addAll(List.of("/bin/sh", "-c", SPARE + "; " + reported));
        return command;
    }

    private static String script(DaemonConfig config) {
        Route route = config.route();
        List<File> classPath = DaemonJvm.classPath();
        String own = DaemonJvm.java();
        String choice = route.java().isEmpty()
                ? "java=" + quoted(own) + "; [ -x \"$java\" ] || java=java"
                : "java=" + quoted(route.java());
        String sought = route.java().isEmpty() ? own + " or on the PATH" : route.java();
        String archive = "" + DaemonJvm.archive();
        return String.join(
                "; ",
                SPARE,
                JvmVariables.script(),
                // In a subshell, or a variable of the user's with the same name would change.
                "set -- \"$(" + choice + "; command -v \"$java\")\"",
                "[ -x \"$1\" ] || " + refusal("there is no Java at " + sought + "; install Java 17, or give --java"),
                "[ -e " + quoted("" + classPath.get(0)) + " ] || "
                        + refusal("Espalier is not there: it has no " + classPath.get(0)),
                // At its own address the archive's pages are shared, and most are never read.
                "[ \"$1\" = " + quoted(own) + " ] && [ -r " + quoted(archive) + " ] && set -- \"$1\" "
                        + quoted("-XX:SharedArchiveFile=" + archive)
                        + " -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0",
                "exec \"$@\" "
                        + DaemonJvm.options(config.tree().standing()).stream()
                                .<String>map(DaemonCommand::quoted)
                                .collect(Collectors.joining(" "))
                        + " -cp " + quoted(DaemonJvm.joined(classPath)) + " " + DaemonJvm.MAIN);
    }

    private static String refusal(String why) {
        return "{ printf '%s\\n' " + quoted(why) + "; exit 127; }";
    }

    private static String quoted(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
