package io.espalier.launch.head;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.placement.Hosts;
import org.junit.jupiter.api.Test;

class PmixVersionsTest {
    private static PmixVersions of(String... versions) {
        PmixVersions found = new PmixVersions(new HostTable(Hosts.parse("n[1-3]:1")));
        for (int index = 0; index < versions.length; index++) {
            found.add(index, versions[index]);
        }
        return found;
    }

    @Test
    void fourGoesWithFiveButNotWithSix() {
        assertThat(of("4.2.2", "5.0.8", "4.1.0").whyOff()).isEmpty();
        assertThat(of("4.2.2", "4.2.2", "6.1.0").whyOff().orElseThrow()).contains("4.2.2 on n[1-2], 6.1.0 on n3");
    }

    @Test
    void theHostsWithoutOneAreNamed() {
        assertThat(of("4.2.2", "4.2.2", "4.2.2").whyOff()).isEmpty();
        assertThat(of("4.2.2", "", "").whyOff().orElseThrow()).contains("on n[2-3]", "install libpmix2");
    }
}
