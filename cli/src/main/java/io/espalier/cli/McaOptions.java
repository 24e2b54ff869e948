package io.espalier.cli;

import io.espalier.kit.BadInputException;
import java.util.List;
import java.util.Map;

/** Open MPI's parameters, which its ranks read from variables. */
final class McaOptions {
    /** Only mpirun itself reads these, so they would be ignored in silence. Each has what takes its place. */
    private static final Map<String, String> OF_MPIRUN = Map.of(
            "rmaps(_.*)?", "--map-by, --rank-by or --oversubscribe",
            "hwloc_(base|default)_(binding_policy|bind_to_.*|cpu_list|cpu_set|use_hwthreads_as_cpus)", "--bind-to",
            "(plm|orte)_(rsh|ssh)_(agent|args)", "--rsh",
            "(orte|prte)_default_(hostfile|dash_host)", "--hostfile",
            "mca_base_env_list", "-x");

    private McaOptions() {}

    /** Turns each {@code NAME=VALUE} into a variable's. */
    static List<String> toVariables(List<String> parameters) {
        for (String parameter : parameters) {
            String name = parameter.split("=", 2)[0];
            OF_MPIRUN.forEach((pattern, instead) -> {
                if (name.matches(pattern)) {
                    throw new BadInputException("--mca " + name + " is a setting of mpirun itself; use " + instead);
                }
            });
        }
        return parameters.stream().map(parameter -> "OMPI_MCA_" + parameter).toList();
    }
}
