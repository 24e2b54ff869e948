package io.espalier.launch.daemon;

import java.util.LinkedHashMap;
import java.util.Map;

/** The variables that all ranks of one host start from. */
final class RankEnvironment {
    private RankEnvironment() {}

    /** srun has passed on the launcher's variables already, and changed those that describe a host, such as its GPUs. */
    static Map<String, String> of(Map<String, String> launcher, Map<String, String> host, boolean srun) {
        Map<String, String> variables = new LinkedHashMap<>(srun ? launcher : host);
        variables.putAll(srun ? host : launcher);
        if (srun && launcher.containsKey("PWD")) {
            variables.put("PWD", launcher.getOrDefault("PWD", ""));
        }
        // A launcher inside another job would lead its ranks to that job's server.
        variables.keySet().removeIf(name -> name.startsWith("PMI_") || isOfPmixServer(name));
        return variables;
    }

    private static boolean isOfPmixServer(String name) {
        return name.startsWith("PMIX_") && !name.startsWith("PMIX_MCA_");
    }
}
