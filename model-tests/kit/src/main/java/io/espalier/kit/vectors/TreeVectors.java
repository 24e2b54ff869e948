package io.espalier.kit.vectors;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.machine.Layout;
import java.util.List;
import java.util.stream.Stream;

/** Every shape at several sizes, whole and repaired. */
final class TreeVectors {
    private static final List<String> SHAPES = List.of(
            "radix:1",
            "radix:2",
            "radix:3",
            "radix:16",
            "binomial",
            "slurm:1",
            "slurm:2",
            "slurm:3",
            "slurm:16",
            "flat");
    private static final List<Integer> SIZES = List.of(1, 2, 7, 16, 41);

    private TreeVectors() {}

    static ObjectNode all() {
        ObjectNode file = Json.object();
        ArrayNode cases = file.putArray("trees");
        for (String shape : SHAPES) {
            for (int size : SIZES) {
                Layout layout = layout(shape, size);
                losses(layout).forEach(lost -> cases.add(tree(shape, layout, lost)));
            }
        }
        return file;
    }

    static Layout layout(String shape, int size) {
        return new Layout(Shape.parse(shape).tree(size), Release.TREE);
    }

    /** Returns no loss, and then that of node 1, its first child and the last node, so that orphans skip two levels. */
    static List<Ranks> losses(Layout layout) {
        int size = layout.tree().size();
        Ranks lost = size == 1
                ? Ranks.of()
                : Ranks.of(1, size - 1)
                        .union(Ranks.of(layout.tree().children(1).stream().limit(1)));
        return Stream.of(Ranks.of(), lost).distinct().toList();
    }

    static ObjectNode describe(String shape, Layout layout, Ranks lost) {
        ObjectNode tree =
                Json.object().put("shape", shape).put("nodes", layout.tree().size());
        tree.set("lost", Json.array(lost.stream()));
        return tree;
    }

    private static ObjectNode tree(String shape, Layout layout, Ranks lost) {
        ObjectNode tree = describe(shape, layout, lost);
        ArrayNode parents = tree.putArray("parents");
        ArrayNode children = tree.putArray("children");
        for (int node = 0; node < layout.tree().size(); node++) {
            if (lost.contains(node)) {
                parents.addNull();
                children.addNull();
            } else {
                parents.add(layout.parent(node, lost));
                children.add(Json.array(layout.children(node, lost).stream()));
            }
        }
        return tree;
    }
}
