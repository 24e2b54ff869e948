package io.espalier.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TreeTest {
    @ParameterizedTest
    @CsvSource({"radix, 3322", "binomial, 1927", "slurm, 15174"})
    void matchesEveryRecordedTree(String kind, int rowCount) throws IOException {
        List<String> rows;
        try (InputStream table = getClass().getResourceAsStream("/trees/trees-" + kind + ".tsv")) {
            rows = new String(table.readAllBytes(), UTF_8).lines().skip(1).toList();
        }
        assertThat(rows).hasSize(rowCount);
        for (String row : rows) {
            String[] cells = row.split("\t", -1);
            int size = Integer.parseInt(cells[1]);
            int width = Integer.parseInt(cells[2]);
            int node = Integer.parseInt(cells[3]);
            Tree tree = Shape.parse(kind.equals("binomial") ? kind : kind + ":" + width)
                    .tree(size);
            int parent = node == 0 ? -1 : Integer.parseInt(cells[4]);
            Ranks children = cells[5].equals("-")
                    ? Ranks.of()
                    : Ranks.of(Arrays.stream(cells[5].split(",", -1)).mapToInt(Integer::parseInt));
            if (kind.equals("slurm") && width > size) {
                // Slurm builds no tree here. Ours is flat.
                parent = node == 0 ? -1 : 0;
                children = node == 0 ? Ranks.range(1, size) : Ranks.of();
            }
            assertThat(tree.parent(node)).as(row).isEqualTo(parent);
            assertThat(tree.children(node)).as(row).isEqualTo(children);
        }
    }

    @Provide
    Arbitrary<Shape> shapes() {
        Arbitrary<Integer> widths = Arbitraries.integers().between(1, 70);
        return Arbitraries.oneOf(
                widths.map(Shape::radix), widths.map(Shape::slurm), Arbitraries.of(Shape.binomial(), Shape.flat()));
    }

    @Property(seed = "1", tries = 200)
    void parentChildrenAndDescentAgree(@ForAll("shapes") Shape shape, @ForAll @IntRange(min = 1, max = 60) int size) {
        Tree tree = shape.tree(size);
        Tree listed = Tree.ofParents(IntStream.range(0, size).map(tree::parent).toArray());
        for (int node = 0; node < size; node++) {
            assertThat(tree.children(node)).isEqualTo(listed.children(node));
            for (int other = 0; other < size; other++) {
                assertThat(tree.isBelow(other, node)).isEqualTo(listed.isBelow(other, node));
                if (tree.isBelow(other, node)) {
                    assertThat(tree.childToward(node, other)).isEqualTo(listed.childToward(node, other));
                }
            }
        }
        assertThat(Shape.parse(shape.toString())).isEqualTo(shape).hasSameHashCodeAs(shape);
    }

    @ParameterizedTest
    @ValueSource(strings = {"radix:1", "radix:2", "radix:64", "binomial", "slurm:1", "slurm:2", "slurm:50"})
    void theLargestTreeDoesNotOverflow(String shape) {
        Tree tree = Shape.parse(shape).tree(Integer.MAX_VALUE);
        int last = Integer.MAX_VALUE - 1;
        assertThat(tree.children(tree.parent(last)).contains(last)).isTrue();
        assertThat(tree.children(last)).isEmpty();
        assertThat(tree.isBelow(last, tree.parent(last))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "radix", "radix:0", "radix:-2", "slurm:0", "radix:99999999999", "Flat", "ring"})
    void aBadShapeIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Shape.parse(text));
    }

    @Test
    void aNodeOutsideTheTreeIsRefused() {
        Tree tree = Shape.flat().tree(3);
        assertThatThrownBy(() -> tree.parent(3)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> tree.children(-1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatIllegalArgumentException().isThrownBy(() -> Shape.flat().tree(0));
        assertThatIllegalArgumentException().isThrownBy(() -> Tree.ofParents(-1, 2, 0));
    }
}
