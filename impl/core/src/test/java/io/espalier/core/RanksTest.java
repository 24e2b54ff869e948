package io.espalier.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class RanksTest {
    @Property(seed = "1")
    void behavesAsASortedSet(
            @ForAll @Size(max = 30) List<@IntRange(max = 40) Integer> some,
            @ForAll @Size(max = 30) List<@IntRange(max = 40) Integer> others) {
        Ranks ranks = of(some);
        Set<Integer> union = new TreeSet<>(some);
        union.addAll(others);
        Set<Integer> difference = new TreeSet<>(some);
        difference.removeAll(others);

        assertThat(ranks).containsExactlyElementsOf(new TreeSet<>(some));
        assertThat(ranks.size()).isEqualTo(Set.copyOf(some).size());
        assertThat(ranks.union(of(others))).isEqualTo(of(List.copyOf(union)));
        assertThat(ranks.minus(of(others))).isEqualTo(of(List.copyOf(difference)));
        assertThat(Ranks.ofRanges(ranks.ranges())).isEqualTo(ranks);
        for (int rank = -1; rank <= 41; rank++) {
            assertThat(ranks.contains(rank)).isEqualTo(some.contains(rank));
        }
    }

    @Test
    void printsAsRanges() {
        assertThat(Ranks.of(7, 0, 2, 1, 3, 3)).hasToString("0-3,7");
        assertThat(Ranks.range(5, 5)).hasToString("none");
    }

    @Test
    void refusesWhatIsNoRank() {
        assertThatIllegalArgumentException().isThrownBy(() -> Ranks.of(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> Ranks.of(Integer.MAX_VALUE));
        assertThatIllegalArgumentException().isThrownBy(() -> Ranks.range(3, 2));
        assertThatIllegalArgumentException().isThrownBy(() -> Ranks.ofRanges(1));
        assertThatIllegalArgumentException().isThrownBy(() -> Ranks.ofRanges(1, 2, 3, 4));
        assertThatIllegalArgumentException().isThrownBy(() -> Ranks.ofRanges(0, Integer.MAX_VALUE));
    }

    private static Ranks of(List<Integer> numbers) {
        return Ranks.of(numbers.stream().mapToInt(number -> number));
    }
}
