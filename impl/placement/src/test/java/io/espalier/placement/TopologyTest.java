package io.espalier.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.core.Ranks;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopologyTest {
    private static final Map<String, Level> LEVELS = Map.of(
            "package", Level.SOCKET,
            "numanode", Level.NUMA,
            "l3cache", Level.L3,
            "l2cache", Level.L2,
            "l1cache", Level.L1,
            "core", Level.CORE,
            "pu", Level.THREAD);

    @TempDir
    Path folder;

    private Topology read(String xml) throws IOException {
        return Topology.read(Files.writeString(folder.resolve("t.xml"), xml.replace('\'', '"')));
    }

    private static String threads(int... cpus) {
        return String.join(
                "",
                IntStream.of(cpus)
                        .mapToObj(cpu -> "<object type='PU' os_index='" + cpu + "'/>")
                        .toList());
    }

    private static void assertCounts(Topology topology, JsonNode row) {
        LEVELS.forEach((name, level) -> assertThat(topology.all(level))
                .as("%s of %s", name, row.get("file"))
                .hasSize(row.get("counts").get(name).asInt()));
    }

    @Test
    void bothVersionsGiveHwlocsCountsAndCpus() {
        assertThat(Recorded.rows("topologies.jsonl")).hasSize(10).allSatisfy(row -> {
            String file = row.get("file").asText();
            Topology topology = Recorded.topology(file);
            assertCounts(topology, row);
            for (String name : List.of("package", "numanode", "core")) {
                assertThat(topology.all(LEVELS.get(name)))
                        .extracting(Resource::cpus)
                        .isEqualTo(Recorded.list(row.get(name + "_cpus")).stream()
                                .map(Recorded::cpus)
                                .toList());
            }
            assertThat(topology).isEqualTo(Recorded.topology(file.replace("v1", "v2")));
        });
    }

    @Test
    void soDoRealMachinesAndEachOfTheirCoresGetsARank() {
        String machines = System.getProperty("espalier.hwloc", "");
        assumeTrue(!machines.isEmpty(), "-Despalier.hwloc=FOLDER names hwloc's sample machines");
        assertThat(Recorded.rows(Path.of(machines, "counts.jsonl"))).hasSize(8).allSatisfy(row -> {
            Topology topology = Topology.read(Path.of(machines, row.get("file").asText()));
            assertCounts(topology, row);
            assertThat(topology.root().cpus()).isEqualTo(Recorded.cpus(row.get("cpus")));
            Placement placement = Policy.layout("NsL3L2L1cbnh", "1c").place(Machines.hosts(topology));
            assertThat(IntStream.range(0, placement.size())
                            .mapToObj(rank -> placement.cpus(rank).orElseThrow()))
                    .containsExactlyInAnyOrderElementsOf(topology.all(Level.CORE).stream()
                            .map(Resource::cpus)
                            .toList());
        });
    }

    @Test
    void offlineAndDisallowedCpusAreLeftOutWithWhatHoldsOnlyThem() throws IOException {
        Topology topology = read("<topology><object type='Machine' online_cpuset='0xf...f,,0x0000000d'"
                + " allowed_cpuset='0x00000001,0xffffffff,0x00000007'>"
                + "<object type='Cache' depth='1' cache_type='2'><object type='Core'>" + threads(0, 1)
                + "</object></object>"
                + "<object type='Core'>" + threads(3, 32, 96) + "</object>" + threads(2, 64) + "</object></topology>");
        assertThat(topology).hasToString("""
                node 0 (0,2,64)
                  core 0 (0)
                    hwthread 0 (0)
                  core 1 (2)
                    hwthread 1 (2)
                  core 2 (64)
                    hwthread 2 (64)
                """);
        assertThat(topology.size()).isEqualTo(7);
    }

    @Test
    void ofSeveralMemoriesForOneCpuTheNearestCounts() throws IOException {
        String memory = "<object type='NUMANode'/>";
        Topology topology = read("<topology version='2.0'><object type='Machine'>" + memory
                + "<object type='Package'><object type='MemCache'>" + memory + "</object>" + memory + threads(0, 1)
                + "</object>"
                + "<object type='Package'>" + memory + threads(2) + "</object></object></topology>");
        assertThat(topology.all(Level.NUMA)).extracting(Resource::cpus).containsExactly(Ranks.of(0, 1), Ranks.of(2));
    }

    @Test
    void version3GivesTheSameTreeAsVersion2() throws IOException {
        String second = Files.readString(Recorded.FOLDER.resolve("topologies/2p2n2c2t.v2.xml"));
        String third = second.replace("<topology version=\"2.0\">", "<topology version=\"3.0\">")
                .replaceAll("gp_index=\"([0-9]+)\"", "$0 id=\"obj$1\"")
                .replace("</topology>", "<info name='Backend' value='Synthetic'/></topology>");
        assertThat(third).contains("version=\"3.0\"");
        assertThat(read(third)).isEqualTo(Recorded.topology("2p2n2c2t.v2.xml"));
    }

    @Test
    void neitherTheDoctypeNorAnEntityIsFetched() throws IOException {
        Path broken = Files.writeString(folder.resolve("broken.dtd"), "<!not a dtd");
        Path extra = Files.writeString(folder.resolve("extra.xml"), threads(1));
        Topology topology = read("<!DOCTYPE topology SYSTEM '" + broken.toUri() + "' [<!ENTITY more SYSTEM '"
                + extra.toUri() + "'>]><topology><object type='Machine'>" + threads(0) + "&more;</object></topology>");
        assertThat(topology.root().cpus()).isEqualTo(Ranks.of(0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                  | t.xml:1: Premature end
            <?xml version='1.0' encoding='foo'?><topology/>     | t.xml:1: there is no encoding 'foo'
            <html/>                                             | t.xml:1: this is not hwloc's XML
            <topology version='4.0'/>                           | of version 4.0 cannot be read
            <topology/>                                         | no usable CPU
            <topology>~<object type='Machine'>                  | t.xml:2:
            <topology><object type='Machine' allowed_cpuset='7'/> | allowed_cpuset is no mask
            <topology><object>~~<object type='PU'/>             | t.xml:3: a PU needs an os_index
            <topology><object>@~@                               | t.xml:2: CPU 0 is listed twice
            """)
    void badXmlIsNamedByLine(String xml, String message) {
        assertThatThrownBy(() -> read(xml.replace("@", threads(0)).replace('~', '\n')))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    @Test
    void deepOrHugeXmlIsRefused() {
        assertThatThrownBy(() -> read("<topology>" + "<object>".repeat(100_000)))
                .hasMessageContaining("at most 64 deep");
        assertThatThrownBy(() -> read("<topology><object>"
                        + threads(IntStream.range(0, 20_000).toArray())))
                .hasMessageContaining("at most 16384 CPUs");
    }

    @Property(seed = "1", tries = 50)
    void defect17ASearchGoesOnInPreorderAndEnds(
            @ForAll @Size(min = 1, max = 4) List<@IntRange(min = 1, max = 3) Integer> sockets) {
        Topology topology =
                Machines.of(2, sockets.stream().mapToInt(cores -> cores).toArray());
        List<Resource> preorder = new ArrayList<>();
        visit(topology.root(), preorder);
        assertThat(preorder).hasSize(topology.size());
        for (int at = 0; at < preorder.size(); at++) {
            Optional<Resource> next = preorder.stream()
                    .skip(at + 1L)
                    .filter(TopologyTest::isSocket)
                    .findFirst();
            assertThat(topology.findAfter(preorder.get(at), TopologyTest::isSocket))
                    .isEqualTo(next);
            assertThat(topology.findAfter(preorder.get(at), item -> false)).isEmpty();
        }
        assertThatThrownBy(() -> topology.findAfter(Machines.of(1, 1).root(), item -> true))
                .hasMessageContaining("another topology");
    }

    private static boolean isSocket(Resource item) {
        return item.level().equals(Level.SOCKET);
    }

    private static void visit(Resource item, List<Resource> preorder) {
        preorder.add(item);
        item.children().forEach(child -> visit(child, preorder));
    }

    @Test
    void withoutLstopoThisMachineHasTheSameCpusAndCores() throws IOException {
        Topology plain = LocalMachine.discover(folder.toString());
        assertThat(plain.root().cpus().size())
                .isGreaterThanOrEqualTo(Runtime.getRuntime().availableProcessors());

        Topology found = Topology.discover();
        assertThat(found.root().cpus()).isEqualTo(plain.root().cpus());
        assertThat(found.all(Level.CORE))
                .extracting(Resource::cpus)
                .isEqualTo(plain.all(Level.CORE).stream().map(Resource::cpus).toList());
        boolean hasLstopo = Stream.of(System.getenv("PATH").split(":", -1))
                .anyMatch(path -> new File(path, "lstopo-no-graphics").canExecute());
        assertThat(hasLstopo || !Boolean.getBoolean("espalier.full"))
                .as("CI has lstopo")
                .isTrue();
    }

    @Test
    void anEncodedTopologyComesBackEqual() throws IOException {
        List<Topology> all = new ArrayList<>(List.of(Machines.of(2, 3, 1), Topology.ofCpus(Ranks.of(1, 5))));
        all.add(read("<topology><object type='Machine'>" + threads(7, 6) + "<object type='L2Cache'>" + threads(0, 1)
                + "</object>" + threads(3) + "</object></topology>"));
        Recorded.rows("topologies.jsonl")
                .forEach(row -> all.add(Recorded.topology(row.get("file").asText())));
        assertThat(all)
                .allSatisfy(topology ->
                        assertThat(Topology.decode(topology.encode())).isEqualTo(topology));
        assertThat(Machines.of(2, 64, 64).encode()).hasSizeLessThan(1024);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "0,0;2x1;2x1;2x1;2x1;2x1;2x1", "0,1;2x1;2x1;2x1;2x1;2x1;1x1", "0;1x1;1x1;1x1;1x1;1x1;1x2"})
    void aDamagedEncodingIsRefused(String text) {
        assertThatThrownBy(() -> Topology.decode(text)).hasMessage("this is not an encoded topology");
    }
}
