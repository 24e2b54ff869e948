package io.espalier.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllocationTest {
    private static final Set<String> NAME_FILES = Set.of("PBS_NODEFILE", "LSB_DJOB_HOSTFILE", "PE_HOSTFILE");

    @TempDir
    Path folder;

    private Map<String, String> environment(String variable, String text) throws IOException {
        return Map.of(
                variable, NAME_FILES.contains(variable) ? "" + Files.writeString(folder.resolve("nodes"), text) : text);
    }

    private static List<String> read(Map<String, String> environment) throws IOException {
        return Hosts.ofAllocation(environment).orElseThrow().stream()
                .map(host -> host.name() + ":" + host.slots().orElseThrow())
                .toList();
    }

    /** A {@code ~} ends a line. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PBS_NODEFILE      | elm~ash~elm~
            LSB_DJOB_HOSTFILE | elm~elm~ash
            LSB_HOSTS         | elm elm ash
            LSB_MCPU_HOSTS    | elm 1 ash 1 elm 1
            PE_HOSTFILE       | elm 1 a.q@elm UNDEFINED~ash 1 a.q@ash 0,0:0,1~elm 1 b.q@elm <NULL>~
            """)
    void eachBatchSystemGivesHostsInOrderWithTheirSlots(String variable, String text) throws IOException {
        for (String ending : List.of("\n", " \r\n\r\n")) {
            assertThat(read(environment(variable, text.replace("~", ending)))).containsExactly("elm:2", "ash:1");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            PBS_NODEFILE   | ash~elm 2        | nodes:2: a line has one host name
            PBS_NODEFILE   | ~                | nodes names no host
            PBS_NODEFILE   | -oProxy          | nodes:1: '-oProxy' is not a host name
            PE_HOSTFILE    | ash              | nodes:1: a line starts with a host name and its number of slots
            PE_HOSTFILE    | ash all.q@ash 2  | nodes:1: 'all.q@ash' is not a number of slots
            LSB_MCPU_HOSTS | ash 2 elm        | each host name needs a number of slots
            LSB_MCPU_HOSTS | ash 99999999     | '99999999' is not a number of slots
            """)
    void aBadAllocationIsRefusedWithItsVariable(String variable, String text, String why) {
        assertThatThrownBy(() -> read(environment(variable, text.replace("~", "\n"))))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(variable + ": ")
                .hasMessageContaining(why);
    }

    @Test
    void theMostReliableVariableCounts() throws IOException {
        assertThat(Hosts.ofAllocation(Map.of("PBS_NODEFILE", ""))).isEmpty();
        assertThat(read(Map.of("SLURM_JOB_NODELIST", "ash", "SLURM_TASKS_PER_NODE", "3", "LSB_HOSTS", "elm")))
                .containsExactly("ash:3");
        assertThat(read(Map.of("LSB_MCPU_HOSTS", "ash 2 elm 2", "LSB_HOSTS", "ash ash")))
                .containsExactly("ash:2", "elm:2");
    }
}
