package io.espalier.launch.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.ProcessMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** Scenario 19. */
class ProcessMappingTest {
    private static final Pattern BLOCK = Pattern.compile(",\\((\\d+),(\\d+),(\\d+)\\)");

    /** Reads it as MPICH does: the blocks over and over, until every rank has a node. */
    private static int[] decode(String mapping, int size) {
        assertThat(BLOCK.matcher(mapping).replaceAll("")).isEqualTo("(vector)");
        List<Integer> once = new ArrayList<>();
        for (MatchResult block : BLOCK.matcher(mapping).results().toList()) {
            int each = Integer.parseInt(block.group(3));
            IntStream.range(0, Integer.parseInt(block.group(2)) * each)
                    .forEach(index -> once.add(Integer.parseInt(block.group(1)) + index / each));
        }
        return IntStream.range(0, size)
                .map(rank -> once.get(rank % once.size()))
                .toArray();
    }

    private static Optional<String> mapping(int... nodes) {
        return ProcessMapping.of(ProcessMap.of(nodes));
    }

    @Test
    void evenHostsAreOneBlock() {
        assertThat(mapping(0, 0, 1, 1)).contains("(vector,(0,2,2))");
        assertThat(mapping(0, 0, 1, 1, 2)).contains("(vector,(0,2,2),(2,1,1))");
    }

    @Test
    void hostsWithoutRanksAreNotCounted() {
        assertThat(mapping(1, 1, 3, 3)).contains("(vector,(0,2,2))");
    }

    @Test
    void sixHundredCyclicRanksFitByRepetition() {
        assertThat(mapping(IntStream.range(0, 600).map(rank -> rank % 3).toArray()))
                .contains("(vector,(0,3,1))");
    }

    @Test
    void sixHundredIrregularRanksAreWithheld() {
        assertThat(mapping(new Random(1).ints(600, 0, 3).toArray())).isEmpty();
    }

    @Property(seed = "1", tries = 500)
    void itDecodesExactlyOrIsWithheld(
            @ForAll @Size(min = 1, max = 200) List<@IntRange(max = 3) Integer> pattern,
            @ForAll @IntRange(min = 1, max = 900) int size) {
        int[] nodes = IntStream.range(0, size)
                .map(rank -> pattern.get(rank % pattern.size()))
                .toArray();
        Optional<String> mapping = mapping(nodes);
        if (mapping.isEmpty()) {
            // A block has eight characters, and holds at least one rank.
            assertThat(Math.min(size, pattern.size())).isGreaterThan(ProcessMapping.LONGEST / 8 - 2);
        } else {
            assertThat(mapping.orElseThrow()).hasSizeLessThanOrEqualTo(ProcessMapping.LONGEST);
            List<Integer> used = IntStream.of(nodes).distinct().boxed().toList();
            assertThat(decode(mapping.orElseThrow(), size))
                    .isEqualTo(IntStream.of(nodes).map(used::indexOf).toArray());
        }
    }
}
