package io.espalier.placement;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.espalier.core.Ranks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.StreamSupport;

/** The tables that were recorded from real programs. */
final class Recorded {
    static final Path FOLDER = Path.of(System.getProperty("espalier.root"), "impl/placement/src/test/resources");

    private Recorded() {}

    static List<JsonNode> rows(Path table) {
        try {
            return new JsonMapper()
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(table.toFile())
                    .readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<JsonNode> rows(String table) {
        return rows(FOLDER.resolve(table));
    }

    static List<JsonNode> list(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false).toList();
    }

    static Ranks cpus(JsonNode array) {
        return Ranks.of(list(array).stream().mapToInt(JsonNode::asInt));
    }

    static Topology topology(String file) {
        try {
            return Topology.read(FOLDER.resolve("topologies").resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
