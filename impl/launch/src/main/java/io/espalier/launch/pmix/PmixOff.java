package io.espalier.launch.pmix;

import io.espalier.launch.pmi.RankServices;
import java.io.IOException;
import java.util.Map;

/** Keeps Open MPI's ranks from running as jobs of one rank each when PMIx is not served. */
public final class PmixOff {
    private PmixOff() {}

    /** Returns the variables for every rank, with which Open MPI fails in {@code MPI_Init}. */
    public static Map<String, String> variables(String why, RankServices daemon) throws IOException {
        return Map.of("OMPI_MCA_schizo", "^orte,slurm", "OMPI_MCA_ess", "^singleton", "PMIX_NAMESPACE", "espalier");
    }
}
