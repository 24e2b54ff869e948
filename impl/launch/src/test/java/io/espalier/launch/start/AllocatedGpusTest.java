package io.espalier.launch.start;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class AllocatedGpusTest {
    @Test
    void gpusOfAllTypesAreCountedAndOtherResourcesAreNot() {
        assertThat(AllocatedGpus.parse("""
                        JobId=7 JobName=Nodes=x
                           JOB_GRES=gpu:8
                             Nodes=a[1-2] CPU_IDs=0-1 Mem=1 GRES=gpu:2(IDX:0,3)
                             Nodes=b CPU_IDs=1,5 Mem=1 GRES=nic:2(IDX:0-1),gpu:1g.5gb:3(IDX:0-2),gpu:2080:1(IDX:4)
                             Nodes=c CPU_IDs=1 Mem=1 GRES=
                        """)).isEqualTo(Map.of("a1", 2, "a2", 2, "b", 4, "c", 0));
    }
}
