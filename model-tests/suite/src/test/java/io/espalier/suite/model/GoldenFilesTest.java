package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.kit.Validation;
import io.espalier.kit.api.Schedule;
import io.espalier.node.wire.Frames;
import io.espalier.suite.support.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Every release must read these files as the first did. They are never written anew: a failure here is a broken format.
 * {@link TraceTest} has the trace.
 */
class GoldenFilesTest {
    private static final Path GOLDEN = Checkout.ROOT.resolve("model-tests/suite/src/test/resources/golden");

    /** {@link VectorsTest} shows that vectors/ is what the code writes, but those files can be regenerated. */
    @ParameterizedTest
    @CsvSource({"frames, frames", "handshake, handshakes"})
    void theSameFieldsAreWrittenAsTheSameBytes(String file, String list) throws IOException {
        assertThat(unnamed(cases(Checkout.ROOT.resolve("vectors/" + file + ".json"), list)))
                .containsAll(unnamed(cases(GOLDEN.resolve(file + "-v2.json"), list)));
    }

    @Test
    void framesAreReadWithoutLoss() throws IOException {
        Path file = GOLDEN.resolve("frames-v2.json");
        int maxSize = new JsonMapper().readTree(file.toFile()).get("maxSize").asInt();
        for (JsonNode frame : cases(file, "frames")) {
            assertThat(Frames.encode(Frames.decode(bytes(frame), maxSize)))
                    .as(frame.get("name").asText())
                    .isEqualTo(bytes(frame));
        }
    }

    @Test
    void nodeMapsAreRead() throws IOException {
        for (JsonNode stored : cases(GOLDEN.resolve("maps-v1.json"), "nodeMaps")) {
            NodeMap map = NodeMap.decode(bytes(stored));
            ObjectNode read = stored.deepCopy();
            read.put("family", map.family()).putArray("nodes");
            for (int node = 0; node < map.size(); node++) {
                read.withArrayProperty("nodes")
                        .addObject()
                        .put("host", map.host(node))
                        .put("daemon", map.daemon(node).orElse(-1))
                        .put("architecture", map.architecture(node));
            }
            assertThat(read).isEqualTo(stored);
        }
    }

    @Test
    void processMapsAreRead() throws IOException {
        for (JsonNode stored : cases(GOLDEN.resolve("maps-v1.json"), "processMaps")) {
            ProcessMap map = ProcessMap.decode(bytes(stored));
            ObjectNode read = stored.deepCopy();
            List.of("nodes", "localRanks", "nodeRanks").forEach(read::putArray);
            for (int rank = 0; rank < map.size(); rank++) {
                read.withArrayProperty("nodes").add(map.node(rank));
                read.withArrayProperty("localRanks").add(map.localRank(rank));
                read.withArrayProperty("nodeRanks").add(map.nodeRank(rank));
            }
            assertThat(read).isEqualTo(stored);
        }
    }

    @Test
    void aHistoryWithEveryKindOfEventIsValid() throws IOException {
        Path file = GOLDEN.resolve("history-v1.jsonl");
        Validation history = Validation.of(List.of(file), false);
        assertThat(history.rejection()).isEmpty();
        assertThat(history.events()).isEqualTo(Files.readAllLines(file).size() - 1);
        assertThat(history.completedRounds()).isEqualTo(2);
        assertThat(history.unchecked()).containsOnlyKeys("Recovery", "OneOrder");
    }

    @Test
    void aScheduleWithEverySettingAndStepIsReadWithoutLossAndRuns() {
        Path file = GOLDEN.resolve("schedule-v1.schedule");
        Schedule schedule = Schedule.read(file);
        assertThat(schedule.toString().lines())
                .containsSubsequence(Checkout.read(file).lines().toList());
        assertThat(schedule.violation()).isEmpty();
    }

    private static List<JsonNode> cases(Path file, String list) throws IOException {
        List<JsonNode> cases = new ArrayList<>();
        new JsonMapper().readTree(file.toFile()).get(list).forEach(cases::add);
        assertThat(cases).isNotEmpty();
        return cases;
    }

    private static List<JsonNode> unnamed(List<JsonNode> cases) {
        return cases.stream()
                .<JsonNode>map(named -> ((ObjectNode) named).without("name"))
                .toList();
    }

    private static byte[] bytes(JsonNode stored) {
        return HexFormat.of().parseHex(stored.get("hex").asText());
    }
}
