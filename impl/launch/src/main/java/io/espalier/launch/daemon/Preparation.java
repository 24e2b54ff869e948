package io.espalier.launch.daemon;

import io.espalier.launch.control.Order;
import io.espalier.launch.control.Program;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.os.WorkingDirectory;
import io.espalier.launch.pmix.Libpmix;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the libpmix that a daemon is to serve with. A process can hold only one. */
public final class Preparation {
    private Preparation() {}

    static Optional<Libpmix> libpmix(Order.Prepare order, DaemonContext context) throws IOException {
        if (order.libpmix().equals(Order.Prepare.NO_LIBPMIX)) {
            return Optional.empty();
        }
        Map<String, String> environment = RankEnvironment.ofHost(order.environment(), context);
        return Libpmix.find(
                order.libpmix(),
                commands(order.programs(), environment),
                with(environment, order.programs().get(0)));
    }

    /** Returns the revision of the libpmix that these programs would load on this host. */
    public static int revisionFor(List<Program> programs, List<String> entries) throws IOException {
        Map<String, String> environment = ThisProcess.variables(entries);
        return Libpmix.revisionFor(commands(programs, environment), with(environment, programs.get(0)));
    }

    private static List<List<String>> commands(List<Program> programs, Map<String, String> environment) {
        List<List<String>> commands = new ArrayList<>();
        for (Program program : programs) {
            try {
                commands.add(WorkingDirectory.within(
                        program.directory(), () -> filesOf(program, with(environment, program))));
            } catch (IOException notOnThisHost) {
                // It matters only if one of its ranks comes here.
            }
        }
        return commands;
    }

    private static Map<String, String> with(Map<String, String> environment, Program program) {
        Map<String, String> variables = new LinkedHashMap<>(environment);
        variables.putAll(ThisProcess.variables(program.variables()));
        return variables;
    }

    /** Returns the program's file, and each argument as if it were one. The process must be in their directory. */
    private static List<String> filesOf(Program program, Map<String, String> environment) throws SystemException {
        List<String> files = new ArrayList<>(program.command());
        files.set(0, RankProcess.find(program.command(), environment));
        files.replaceAll(file -> file.startsWith("/") ? file : program.directory() + "/" + file);
        return files;
    }
}
