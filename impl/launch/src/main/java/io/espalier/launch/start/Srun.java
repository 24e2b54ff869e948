package io.espalier.launch.start;

import io.espalier.launch.control.Briefing.Target;
import io.espalier.launch.os.SearchPath;
import io.espalier.launch.os.SystemException;
import io.espalier.placement.Hosts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The Slurm steps that have a daemon on each host, with all that the allocation has there. */
public final class Srun {
    /** srun would apply these to the daemon as to one task, and leave it one task's GPUs. */
    private static final List<String> OF_TASKS = List.of(
            "SLURM_GPUS_PER_TASK", "SLURM_NTASKS_PER_GPU", "SLURM_GPU_BIND", "SLURM_TRES_PER_TASK", "SLURM_TRES_BIND");

    private Srun() {}

    /** Returns whether it starts these daemons. On a batch script's own host too, as Slurm signals only steps. */
    public static boolean starts(List<Target> targets, Map<String, String> environment) {
        if (!environment.containsKey("SLURM_JOB_ID")) {
            return false;
        } else if (targets.stream().anyMatch(target -> !target.local())) {
            return true;
        }
        return !environment.containsKey("SLURM_STEP_ID")
                && targets.get(0).host().equals(environment.get("SLURMD_NODENAME"))
                && isInstalled(environment);
    }

    /** A container that a batch script starts has the variables, but often not Slurm. */
    private static boolean isInstalled(Map<String, String> environment) {
        try {
            SearchPath.of(environment).find("srun");
            return true;
        } catch (SystemException missing) {
            return false;
        }
    }

    /** Returns the hosts of each step, by the GPUs that each must get. A step can only ask for as many on all its hosts. */
    static Map<Integer, List<Target>> steps(List<Target> targets, Map<String, String> environment) {
        int perTask = SlurmGpus.perTask(environment);
        Map<String, Integer> tasks = new HashMap<>();
        if (perTask > 0) {
            Hosts.ofSlurm(environment)
                    .orElse(List.of())
                    .forEach(host -> tasks.put(host.name(), host.slots().orElse(1)));
        }
        return targets.stream()
                .collect(Collectors.groupingBy(target -> perTask * tasks.getOrDefault(target.host(), 1)));
    }

    /** Returns the words before the tasks' program. Standard input goes to every task. */
    static List<String> command(List<Target> targets, int gpusPerHost) {
        List<String> command = new ArrayList<>(List.of(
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
                "--export=ALL"));
        if (gpusPerHost > 0) {
            command.addAll(List.of("--gpus-per-node=" + gpusPerHost, "--gpu-bind=none"));
        }
        return command;
    }

    static Map<String, String> environment(Map<String, String> users) {
        Map<String, String> variables = new LinkedHashMap<>(users);
        if (SlurmGpus.perTask(users) > 0) {
            // The job's total is too many for a step on some of its hosts.
            variables.remove("SLURM_GPUS");
        }
        OF_TASKS.forEach(name -> variables.remove(name));
        return variables;
    }
}
