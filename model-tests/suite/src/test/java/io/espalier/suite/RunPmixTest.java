package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What PMIx clients get beyond Open MPI's needs, and hosts whose libpmix is missing or different. */
@OnlyInCi
class RunPmixTest {
    private static final String SIX_RANKS = "-H node1:2,node2:2,node3:2 ";
    private static final String BUILD =
            "gcc -o fences " + Bed.resource("fences.c") + " $(pkg-config --cflags --libs pmix)";
    private static final String REAL = "$(pkg-config --variable=libdir pmix)/libpmix.so";

    @TempDir
    Path folder;

    @Test
    void subsetsFenceApartAndGetTheirMembersData() throws IOException {
        try (Bed bed = Bed.open(folder, Need.PMIX)) {
            bed.sh(BUILD);
            bed.launch(SIX_RANKS + "-- ./fences subsets")
                    .prints(
                            "0 got first-of-0 first-of-2",
                            "2 got first-of-0 first-of-2",
                            "1 got second-of-1 second-of-4 second-of-5",
                            "4 got second-of-1 second-of-4 second-of-5",
                            "5 got second-of-1 second-of-4 second-of-5",
                            "all met");
        }
    }

    @Test
    void aFenceThatTimesOutTellsItsCallerAndTheJobGoesOn() throws IOException {
        try (Bed bed = Bed.open(folder, Need.PMIX)) {
            bed.sh(BUILD);
            Job job = bed.launch(SIX_RANKS + "-- ./fences timeout").endsWith(0);
            assertThat(job.out().lines()).containsExactly("0 got PMIX_ERR_TIMEOUT", "all met");
        }
    }

    @Test
    void withoutLibpmixOneLineSaysWhatToInstallAndMpichStillRuns() throws IOException {
        try (Bed bed = Bed.open(folder, Need.MPICH)) {
            bed.buildAllreduce(Need.MPICH);
            Job job = bed.launch("-H node1:2,node2:2 --libpmix /missing -- ./allreduce")
                    .endsWith(0);
            assertThat(job.out()).isEqualTo("ok size=4 nodes=2\n");
            assertThat(job.err()).hasLineCount(1).startsWith("espalier: ").containsPattern("(?i)install.*pmix");
        }
    }

    @Test
    void hostsWithLibpmix4And6AreRefusedBeforeAnyRankStarts() throws IOException {
        try (Bed bed = Bed.open(folder, Need.PMIX)) {
            giveNode2(bed, "6.1.0", "");
            bed.launch("-H node1:1,node2:1 --libpmix $PWD/libpmix.so.2 -- touch started")
                    .failsWith(125, "node1", "node2", "6\\.1\\.0");
            assertThat(bed.file("started")).doesNotExist();
            bed.assertNothingIsLeft();
        }
    }

    @Test
    void libpmix4GoesWith5() throws IOException {
        try (Bed bed = Bed.open(folder, Need.PMIX, Need.OPEN_MPI)) {
            bed.buildAllreduce(Need.OPEN_MPI);
            giveNode2(bed, "5.0.8", "-Wl,--no-as-needed " + REAL);
            bed.launch("-H node1:1,node2:1 --libpmix $PWD/libpmix.so.2 -- ./allreduce")
                    .prints("ok size=2 nodes=2");
        }
    }

    /** Puts the real library at {@code libpmix.so.2} on node1, and on node2 one that claims another version. */
    private static void giveNode2(Bed bed, String version, String linkOptions) {
        bed.sh("""
                gcc -shared -fPIC -DVERSION='"%s"' -o other.so %s %s
                touch libpmix.so.2
                on node1 mount --bind %s $PWD/libpmix.so.2
                on node2 mount --bind $PWD/other.so $PWD/libpmix.so.2
                """.formatted(version, Bed.resource("version.c"), linkOptions, REAL));
    }
}
