package io.espalier.kit.vectors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.machine.Layout;
import io.espalier.core.routing.Router;
import io.espalier.core.routing.Routing;
import java.util.List;
import java.util.Optional;

/** The way between every two daemons of a family. */
final class RouteVectors {
    private static final int SIZE = 9;

    private RouteVectors() {}

    static ObjectNode all() {
        ObjectNode file = Json.object();
        ArrayNode cases = file.putArray("routes");
        for (String shape : List.of("radix:1", "radix:2", "binomial", "slurm:2", "flat")) {
            add(cases, shape, Routing.TREE);
        }
        add(cases, "radix:2", Routing.TREE.with(Routing.Option.DIRECT_TO_HEAD, true));
        // Only a tree of fewer daemons than the limit is bypassed.
        add(cases, "radix:2", Routing.TREE.withConnectionLimit(SIZE));
        add(cases, "radix:2", Routing.TREE.withConnectionLimit(SIZE + 1));
        return file;
    }

    private static void add(ArrayNode cases, String shape, Routing routing) {
        Layout layout = TreeVectors.layout(shape, SIZE);
        for (Ranks lost : TreeVectors.losses(layout)) {
            ObjectNode table = TreeVectors.describe(shape, layout, lost)
                    .put("directToHead", routing.has(Routing.Option.DIRECT_TO_HEAD))
                    .put("connectionLimit", routing.connectionLimit());
            ArrayNode paths = table.putArray("paths");
            for (int from = 0; from < SIZE; from++) {
                ArrayNode row = Json.array();
                // The last target is beyond the tree.
                for (int to = 0; to <= SIZE && !lost.contains(from); to++) {
                    row.add(path(routing, layout, lost, from, to));
                }
                paths.add(lost.contains(from) ? NullNode.getInstance() : row);
            }
            cases.add(table);
        }
    }

    private static JsonNode path(Routing routing, Layout layout, Ranks lost, int from, int to) {
        ArrayNode path = Json.array().add(from);
        int at = from;
        while (at != to) {
            Optional<ProcessName> hop = Router.ofDaemon(routing, ProcessName.daemon(0, at), layout, lost, Ranks.of())
                    .nextHop(ProcessName.daemon(0, to));
            if (hop.isEmpty()) {
                return NullNode.getInstance();
            }
            at = hop.get().rank();
            path.add(at);
        }
        return path;
    }
}
