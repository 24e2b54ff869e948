package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranks run on the hosts where mpirun, Hydra or srun start them. */
class RunPlacementTest {
    private static final String MPIRUN = "mpirun.openmpi --allow-run-as-root --mca plm_rsh_agent on ";
    private static final String HYDRA = "mpiexec.mpich -iface switch -launcher rsh -launcher-exec \"$(type -P on)\" ";

    @TempDir
    Path folder;

    private static void assertAsUnder(String control, Bed bed, String options, String... expected) {
        assertThat(bed.sh(control + options + " ./rank").lines()).containsExactlyInAnyOrder(expected);
        bed.launch(options + " ./rank").prints(expected);
    }

    @Test
    @OnlyInCi
    void eachMentionOfAHostIsOneSlot() throws IOException {
        try (Bed bed = Bed.open(folder, Need.OPEN_MPI, Need.MPICH)) {
            bed.rank("echo ${PMI_RANK-$OMPI_COMM_WORLD_RANK} $(hostname)");
            assertAsUnder(MPIRUN, bed, "-H node1,node2 -n 2", "0 node1", "1 node2");
            assertAsUnder(MPIRUN, bed, "-H node2,node1,node2", "0 node2", "1 node2", "2 node1");
            assertAsUnder(HYDRA, bed, "-hosts node1,node2 -n 2", "0 node1", "1 node2");
            assertAsUnder(HYDRA, bed, "-hosts node1,node2 -ppn 2 -n 3", "0 node1", "1 node1", "2 node2");
            bed.launch("-H node1,node2 -n 3 ./rank").failsWith(1, "only 2");
        }
    }

    @Test
    @OnlyInCi
    void bareNamesHaveTheSlotsOfSlurmsAllocation() throws IOException {
        try (Bed bed = Bed.open(folder, Need.SLURM)) {
            bed.rank("echo $SLURM_PROCID $(hostname)");
            bed.write("names", "node1\nnode2\n");
            String salloc = "salloc --quiet --nodelist=node[1-2] --ntasks=3 ";
            List<String> control = bed.sh(salloc + "srun ./rank").lines().toList();
            assertThat(control).hasSize(3);
            bed.start(salloc + Bed.espalierRun("--hostfile names ./rank")).prints(control.toArray(String[]::new));
            bed.start(salloc + Bed.espalierRun("-H node2 ./rank : -H node1:2 ./rank"))
                    .prints("0 node2", "1 node1", "2 node1");
            bed.start(salloc + Bed.espalierRun("-H node2:2 -n 2 ./rank")).failsWith(1, "only 1");
            bed.start(salloc + Bed.espalierRun("-H node1,node3 ./rank")).failsWith(2, "node3", "allocation");
        }
    }

    @Test
    @OnlyInCi
    void theLaunchersFullNameAndAliasAreItsHostToo() throws IOException {
        try (Bed bed = Bed.open(folder)) {
            // The bed's own copy, which is mounted over the machine's.
            bed.sh("echo 192.0.2.254 head.example.org login >>/run/bed/hosts");
            bed.rank("echo $(hostname) $ESPALIER_LOCAL_RANK");
            bed.start(Bed.espalierRun("--rsh false -H head.example.org,login,203.0.113.1,localhost ./rank"))
                    .prints("head 0", "head 1", "head 2", "head 3");
        }
    }
}
