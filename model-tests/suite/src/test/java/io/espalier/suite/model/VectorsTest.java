package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.membership.ClosingMessage;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frames;
import io.espalier.suite.support.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VectorsTest {
    private static final Path COMMITTED = Checkout.ROOT.resolve("vectors");

    @Test
    void theCommittedFilesAreWhatTheCommandWrites(@TempDir Path fresh) throws IOException {
        Checkout.Ran ran = Checkout.espalier("vectors", "--out", fresh.toString(), "--json");
        assertThat(ran.status()).as(ran.err()).isZero();
        assertThat(differences(fresh, COMMITTED))
                .as("vectors/ is out of date; in the project's root, run: rm -rf vectors && ./espalier vectors")
                .isEmpty();
        Map<String, String> files = read(fresh);
        assertThat(ran.json().get("files")).map(JsonNode::asText).containsExactlyElementsOf(files.keySet());
        assertThat(ran.json().get("bytes").asInt())
                .isEqualTo(files.values().stream().mapToInt(String::length).sum())
                .isLessThan(500_000);
    }

    @Test
    void staleMissingAndSurplusFilesAreNamed(@TempDir Path fresh, @TempDir Path committed) throws IOException {
        for (String name : List.of("a", "b", "same")) {
            Files.writeString(fresh.resolve(name), "1");
        }
        Files.writeString(committed.resolve("a"), "2");
        Files.writeString(committed.resolve("c"), "1");
        Files.writeString(committed.resolve("same"), "1");
        assertThat(differences(fresh, committed)).containsExactly("a is stale", "b is missing", "c is surplus");
    }

    @Test
    void thereIsAFrameOfEveryTypeAndTheDecoderTakesEach() throws IOException {
        JsonNode file =
                new JsonMapper().readTree(COMMITTED.resolve("frames.json").toFile());
        List<String> types = new ArrayList<>(VectorTracesTest.kinds(
                Frame.class,
                MembershipMessage.class,
                ClosingMessage.class,
                FenceMessage.class,
                FlowMessage.class,
                RoutedMessage.class,
                BroadcastMessage.class));
        // One holds any message, and the other is a part of one.
        types.removeAll(List.of("post", "decided"));
        // The vectors are those of a numbered tree. TermFramesTest has the bytes of a named tree's frames.
        types.removeAll(List.of("apply", "reply"));
        assertThat(file.get("frames")).map(frame -> frame.get("type").asText()).hasSameElementsAs(types);
        for (JsonNode frame : file.get("frames")) {
            byte[] bytes = HexFormat.of().parseHex(frame.get("hex").asText());
            assertThat(Frames.encode(Frames.decode(bytes, file.get("maxSize").asInt())))
                    .as(frame.get("name").asText())
                    .isEqualTo(bytes);
        }
    }

    private static List<String> differences(Path freshFolder, Path committedFolder) throws IOException {
        Map<String, String> committed = read(committedFolder);
        List<String> differences = new ArrayList<>();
        read(freshFolder).forEach((name, text) -> {
            String old = committed.remove(name);
            if (!text.equals(old)) {
                differences.add(name + (old == null ? " is missing" : " is stale"));
            }
        });
        committed.keySet().forEach(name -> differences.add(name + " is surplus"));
        return differences;
    }

    private static Map<String, String> read(Path folder) throws IOException {
        Map<String, String> files = new TreeMap<>();
        for (Path file : Files.exists(folder) ? Checkout.filesUnder(folder) : List.<Path>of()) {
            files.put(folder.relativize(file).toString(), Checkout.read(file));
        }
        return files;
    }
}
