package io.espalier.launch.start;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmGpusTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SLURM_GPUS_PER_TASK  | 1                | 4 5 6 7 4
            SLURM_GPUS_PER_TASK  | volta:1,ampere:1 | 4,5 6,7 4,5 6,7 4,5
            SLURM_GPUS_PER_TASK  | 8                | 4,5,6,7 4,5,6,7 4,5,6,7 4,5,6,7 4,5,6,7
            SLURM_NTASKS_PER_GPU | 2                | 4 4 5 5 6
            SLURM_GPUS_PER_NODE  | 4                | all all all all all
            """)
    void fiveRanksShareFourGpus(String variable, String request, String shares) {
        Map<String, String> host = Map.of(variable, request, "CUDA_VISIBLE_DEVICES", "4,5,6,7");
        assertThat(IntStream.range(0, 5)
                        .mapToObj(rank -> SlurmGpus.ofRank(host, rank).getOrDefault("CUDA_VISIBLE_DEVICES", "all")))
                .containsExactly(shares.split(" ", -1));
    }
}
