package io.espalier.kit.vectors;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Node maps and process maps, from those that need no runs to those that nest them. */
final class MapVectors {
    private MapVectors() {}

    static ObjectNode all() {
        ObjectNode file = Json.object();
        file.putArray("nodeMaps")
                .add(json("no nodes", NodeMap.builder(0).build()))
                .add(json("one node without a number", hosts(1, node -> "login")))
                .add(json("numbers that gain a digit", hosts(12, node -> "n" + node)))
                .add(json("padded numbers", hosts(5, node -> String.format(Locale.ROOT, "n%03d", 98 + node))))
                .add(json(
                        "racks",
                        hosts(
                                24,
                                node -> String.format(
                                        Locale.ROOT, "r%dc%d-%02d.ib0", node / 8, node / 4 % 2, node % 4))))
                .add(json("irregular names, daemons and architectures", irregular()));
        ProcessMap blocks = placed(24, rank -> rank / 6);
        file.putArray("processMaps")
                .add(json("no ranks", ProcessMap.of()))
                .add(json("one rank", ProcessMap.of(0)))
                .add(json("blocks", blocks))
                .add(json("cyclic", placed(24, rank -> rank % 4)))
                .add(json("cyclic in pairs", placed(96, rank -> rank / 2 % 6)))
                .add(json("descending", placed(8, rank -> 7 - rank)))
                .add(json("irregular, with unused nodes", ProcessMap.of(3, 0, 200, 3, 1, 64, 0)))
                .add(json(
                        "beside the running job 'blocks'",
                        placed(12, rank -> rank % 6).after(blocks)));
        return file;
    }

    private static NodeMap hosts(int count, IntFunction<String> name) {
        NodeMap.Builder map = NodeMap.builder(1);
        for (int node = 0; node < count; node++) {
            map.add(name.apply(node), node, "x86_64");
        }
        return map.build();
    }

    private static NodeMap irregular() {
        return NodeMap.builder(ProcessName.LAST_FAMILY)
                .add("gpu7", 2, "aarch64")
                .add("storage", "x86_64")
                .add("192.0.2.1", 0, "x86_64")
                .add("a1b2c3d4e5f6g7", 300, "aarch64")
                .add("n01234567890", 1, "riscv64")
                .add("nœud-" + Character.toString(0x1F333), "")
                .build();
    }

    private static ProcessMap placed(int ranks, IntUnaryOperator node) {
        return ProcessMap.of(IntStream.range(0, ranks).map(node).toArray());
    }

    private static ObjectNode json(String name, NodeMap map) {
        ObjectNode json = Json.object().put("name", name).put("family", map.family());
        ArrayNode nodes = json.putArray("nodes");
        for (int node = 0; node < map.size(); node++) {
            nodes.addObject()
                    .put("host", map.host(node))
                    .put("daemon", map.daemon(node).orElse(-1))
                    .put("architecture", map.architecture(node));
        }
        return json.put("hex", Json.hex(map.encode()));
    }

    private static ObjectNode json(String name, ProcessMap map) {
        ObjectNode json = Json.object().put("name", name);
        json.set("nodes", Json.array(IntStream.range(0, map.size()).map(map::node)));
        json.set("localRanks", Json.array(IntStream.range(0, map.size()).map(map::localRank)));
        json.set("nodeRanks", Json.array(IntStream.range(0, map.size()).map(map::nodeRank)));
        return json.put("hex", Json.hex(map.encode()));
    }
}
