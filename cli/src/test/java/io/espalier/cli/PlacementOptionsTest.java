package io.espalier.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.kit.BadInputException;
import io.espalier.placement.Host;
import io.espalier.placement.Placement;
import io.espalier.placement.PlacementException;
import io.espalier.placement.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

/** Where the options of {@code run} put ranks. {@link Jobs} has the hostfiles and allocations that the rows name. */
class PlacementOptionsTest {
    private static final String TWO_SOCKETS_OF_FOUR = "2p4c";

    private Jobs jobs;

    @BeforeEach
    void writeFiles(@TempDir Path folder) throws IOException {
        jobs = new Jobs(folder);
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/mpirun.txt", delimiter = '|')
    void ranksGoWhereMpirunPutThem(int version, String topology, String allocation, String line, String ranks)
            throws IOException {
        String options = line == null ? "" : line;
        if (ranks.equals("refused")) {
            assertThatThrownBy(() -> jobs.place(topology, allocation, options)).isInstanceOf(PlacementException.class);
        } else {
            assertThat(jobs.place(topology, allocation, options))
                    .as("as under Open MPI %d", version)
                    .isEqualTo(ranks);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            none        | -H a,b -n 2                           | a b
            none        | -H a,b -H a                           | a a b
            none        | -f slots -H c,b:2                     | c b b
            none        | -f logins -H a:2                      | ops@a.example.org ops@a.example.org
            none        | -f logins -H 127.0.0.1                | localhost
            none        | -H localhost,127.0.0.1 --bind-to core | localhost0 localhost1
            none        | --bind-to core -H ::1 : -H localhost  | ::10 ::11
            slurm       | -f bare                               | a a b b
            slurm       | -f other                              | c b b
            slurm-on-b  | -f bare                               | a b
            slurm-on-b  | -H localhost                          | b
            pbs         | --bind-to none                        | a a b b
            pbs         | -H b,a                                | b a
            lsf         | --bind-to none                        | a.example.org b.example.org b.example.org
            lsf         | -H B:9                                | b.example.org b.example.org
            grid-engine | --bind-to none                        | a a b b c c c
            """)
    void hostsAreChosenWithinTheFileAndTheAllocation(String allocation, String line, String ranks) throws IOException {
        assertThat(jobs.place(TWO_SOCKETS_OF_FOUR, allocation, line)).isEqualTo(ranks);
    }

    /** Open MPI refuses these lines, or ignores a part of them. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -H a,b -ppn 2                                          | a a b b
            -H a:4,b:4 -N 2 --map-by node --bind-to none           | a b a b
            -H a:4,b:4 -N 2 --map-by socket --bind-to core         | a0 a4 b0 b4
            -H a,b,c -ppn 2 -n 1 : -n 4                            | a a b b c
            -f most -n 6 --map-by node:OVERSUBSCRIBE --bind-to none | a b a b b b
            -f most -n 2 : -H c -n 1                               | a b c
            -H a:2 -n 1 : -H b:2                                   | a b b
            -f bare --map-by slot:PE=3                             | a0-2 a3-5 b0-2 b3-5
            """)
    void everyPartOfALineCounts(String line, String ranks) throws IOException {
        assertThat(jobs.place(TWO_SOCKETS_OF_FOUR, "none", line)).isEqualTo(ranks);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            slurm      | -H a,d[1-2]                  | -H names hosts outside the allocation: d[1-2]; it has a,b,c
            slurm      | -H localhost                 | outside the allocation: localhost
            pbs        | -f slots                     | slots names hosts outside the allocation: c; it has a,b
            pbs        | -n 1 : -H c                  | outside the allocation: c
            lsf        | -H a.example.com             | outside the allocation: a.example.com
            pbs-ended  | -n 1                         | gone does not exist
            none       | -f bare -H a,c               | bare does not have: c; it has a,b
            none       | -f logins -H root@a          | has two users, ops and root
            none       | -H a,4                       | give a host its slots as 'a:4'
            none       | -N 0                         | a host takes 1 to 1048576 ranks, not 0
            none       | -n 16777216 : -n 1           | at most 16777216 ranks
            none       | -N 2 --map-by ppr:1:core     | not both
            none       | --layout cnh -n 1 : -n 1     | a layout places one program
            none       | --layout cnh --rank-by slot  | do not go with
            """)
    void badInputIsRefusedBeforeAnyHostIsAsked(String allocation, String line, String why) {
        assertThatThrownBy(() -> jobs.request(allocation, line))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(why);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -H a:2,b:2 -n 3                               | false | a,b
            -H a,b -n 3 --map-by :OVERSUBSCRIBE           | false | a,b
            -f bare -ppn 2                                | false | a,b
            -f bare -n 1                                  | false | a
            -H a:2,b:2 --rank-by node                     | false | a,b
            -f bare -n 2                                  | true  | a,b
            -f bare                                       | true  | a,b
            -H a:2,b:2 -n 2 --bind-to core                | true  | a
            -H a:2,b:2 --map-by socket                    | true  | a,b
            -H a:2,b:2 --map-by ppr:1:numa --bind-to none | true  | a,b
            -H a:2,b:2 --rank-by socket:span              | true  | a,b
            -H a:2,b:2 --layout cnh                       | true  | a,b
            """)
    void hostsAreAskedForTheirHardwareOnlyIfItMattersAndIsNotGiven(String line, boolean asked, String hosts) {
        Request request = jobs.request("none", line);
        assertThat(request.needsTopologies()).isEqualTo(asked);
        assertThat(request.hosts()).map(Host::name).containsExactly(hosts.split(",", -1));
        String given = line + " --topology " + Jobs.topologyFile(TWO_SOCKETS_OF_FOUR);
        assertThat(jobs.request("none", given).needsTopologies()).isFalse();
    }

    @Test
    void theLauncherLearnsEachProgramsSizeAndWhichHostsAreOversubscribed() {
        Placement result = jobs.request("none", "--oversubscribe -H a:2 : -H b -n 3 : -H c")
                .place(Map.of());
        assertThat(result.programSizes()).containsExactly(2, 3, 1);
        assertThat(result.oversubscribed()).map(Host::name).containsExactly("b");
    }
}
