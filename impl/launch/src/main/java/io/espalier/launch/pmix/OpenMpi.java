package io.espalier.launch.pmix;

import java.util.Map;

/** What Open MPI needs besides PMIx. */
final class OpenMpi {
    /**
     * Version 4 looks for signs of mpirun, Slurm and others, and finding none that suits it runs each rank as a job of
     * its own. These leave it no way but PMIx.
     */
    static final Map<String, String> ONLY_PMIX = Map.of(
            "OMPI_MCA_schizo", "ompi",
            "OMPI_MCA_ess", "pmi",
            "OMPI_MCA_pmix", "^s1,s2,cray,flux,isolated",
            // The server has no other way of checking clients, whatever the user has set.
            "PMIX_MCA_psec", "native");

    /** Makes version 4 yield the CPU while it waits. Version 5 asks PMIx. */
    static final Map<String, String> OVERSUBSCRIBED = Map.of("OMPI_MCA_mpi_oversubscribe", "1");

    private OpenMpi() {}
}
