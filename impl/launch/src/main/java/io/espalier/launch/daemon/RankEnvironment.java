package io.espalier.launch.daemon;

import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.pmi.JobLayout;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The variables of one host's ranks. */
final class RankEnvironment {
    /** They describe a host or a login to it. */
    private static final Predicate<String> OF_HOST = Pattern.compile(
                    "HOST|HOSTNAME|HOSTTYPE|MACHTYPE|SSH_(CLIENT|CONNECTION|TTY|AUTH_SOCK|AGENT_PID)"
                            + "|XDG_(RUNTIME_DIR|SESSION_[A-Z]+)|DBUS_SESSION_BUS_ADDRESS"
                            + "|SLURMD_NODENAME|SLURM_(NODEID|TOPOLOGY_ADDR|CPUS_ON_NODE|GPUS_ON_NODE)")
            .asMatchPredicate();

    private static final List<String> OF_USER = List.of("USER", "LOGNAME", "HOME", "MAIL");

    /** srun sets them for the daemons' step, which has one task on each host. */
    private static final Predicate<String> OF_STEP = Pattern.compile(
                    "PWD|SLURM_(N?TASKS_PER_NODE|STEP_NUM_TASKS|STEP_TASKS_PER_NODE|GTIDS|TASK_PID)")
            .asMatchPredicate();

    /** Of a standing daemon's variables, only these are srun's word on the host. The rest are those of {@code serve}. */
    private static final Predicate<String> OF_ALLOCATION = Pattern.compile(
                    "SLURMD?_.*|.*_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK")
            .asMatchPredicate();

    private RankEnvironment() {}

    static Map<String, String> ofHost(List<String> launcher, DaemonContext context) throws IOException {
        Map<String, String> own = ThisProcess.environment();
        if (context.standing() && (context.srun() || context.daemon().local())) {
            own.keySet().removeIf(name -> !context.srun() || !OF_ALLOCATION.test(name));
        }
        return ofHost(ThisProcess.variables(launcher), own, context, ThisProcess.hostName());
    }

    /**
     * Returns what all ranks of the host start from. Under srun, the daemon's variables are the launcher's already,
     * with Slurm's values for this host, such as its GPUs.
     */
    static Map<String, String> ofHost(
            Map<String, String> launcher, Map<String, String> daemon, DaemonContext context, String hostName) {
        Map<String, String> variables = new LinkedHashMap<>(context.srun() ? launcher : daemon);
        variables.putAll(context.srun() ? daemon : launcher);
        if (context.srun()) {
            take(OF_STEP, launcher, variables);
        } else if (!context.daemon().local()) {
            boolean otherUser = context.daemon().login().contains("@");
            take(name -> OF_HOST.test(name) || (otherUser && OF_USER.contains(name)), daemon, variables);
        }
        // Login shells often set these without exporting them.
        for (String name : List.of("HOSTNAME", "HOST")) {
            if (!context.daemon().local() && launcher.containsKey(name)) {
                variables.put(name, hostName);
            }
        }
        // A launcher inside another job would lead its ranks to that job's server.
        variables.keySet().removeIf(name -> isOfServer(name));
        return variables;
    }

    /** Gives these variables the source's values, or unsets them. */
    private static void take(Predicate<String> names, Map<String, String> source, Map<String, String> variables) {
        variables.keySet().removeIf(name -> names.test(name));
        source.forEach((name, value) -> {
            if (names.test(name)) {
                variables.put(name, value);
            }
        });
    }

    /** Settings are the user's, and so is the place of a libpmix that has been moved. */
    static boolean isOfServer(String name) {
        return name.startsWith("PMI_")
                || (name.startsWith("PMIX_") && !name.matches("PMIX_(MCA_.*|(INSTALL_)?PREFIX)"));
    }

    /** Returns the variables that tell a rank who it is, under the names of each launcher that scripts know. */
    static Map<String, String> identity(JobLayout job, int rank, int localSize, boolean underSlurm) {
        Map<String, String> variables = new LinkedHashMap<>();
        int size = job.map().size();
        int localRank = job.map().localRank(rank);
        put(variables, rank, "ESPALIER_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK");
        put(variables, size, "ESPALIER_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE");
        put(variables, job.universe(), "OMPI_UNIVERSE_SIZE");
        put(variables, localRank, "ESPALIER_LOCAL_RANK", "MPI_LOCALRANKID");
        put(variables, localRank, "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK");
        put(variables, localSize, "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS");
        if (underSlurm) {
            put(variables, rank, "SLURM_PROCID");
            put(variables, size, "SLURM_NTASKS", "SLURM_NPROCS");
            put(variables, localRank, "SLURM_LOCALID");
        }
        return variables;
    }

    private static void put(Map<String, String> variables, int value, String... names) {
        for (String name : names) {
            variables.put(name, "" + value);
        }
    }
}
