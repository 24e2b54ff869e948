package io.espalier.placement;

import static io.espalier.placement.Machines.hosts;
import static io.espalier.placement.Machines.show;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.Ranks;
import java.util.ArrayList;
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

class LamaTest {
    private static final Topology TWO_BY_FOUR = Machines.of(1, 4, 4);

    @Test
    void theExamplesOfLamasDescription() {
        Topology small = Machines.of(2, 2, 2);
        assertThat(show(Policy.layout("scbnh", "1c").place(hosts(small, small), 6)))
                .isEqualTo("A0-1 A4-5 A2-3 A6-7 B0-1 B4-5");
        assertThat(show(Policy.layout("csbnh", "2c").limits("2:s").place(hosts(TWO_BY_FOUR, TWO_BY_FOUR), 4)))
                .isEqualTo("A0-1 A4-5 B0-1 B4-5");
        List<Host> mixed = hosts(Machines.of(1, 4), Machines.of(1, 2, 2));
        Policy policy = Policy.layout("nsch", "1c").limits("1c");
        assertThat(show(policy.place(mixed, 8))).isEqualTo("A0 B0 B2 A1 B1 B3 A2 A3");
        assertThat(show(policy.order("s").place(mixed, 8))).isEqualTo("A0 A1 A2 A3 B0 B2 B1 B3");
    }

    @Test
    void aWideBindingCrossesSocketsButNeitherTheHostsEndNorALimit() {
        assertThat(show(Policy.layout("csnh", "2c").place(hosts(Machines.of(1, 3, 3)))))
                .isEqualTo("A0-1 A2-3 A4-5");
        List<Span> caches = IntStream.range(0, 4)
                .mapToObj(core -> new Span(Level.L2, core, core + 1))
                .toList();
        assertThat(show(Policy.layout("cL2nh", "2c").place(hosts(new Topology(new int[] {0, 1, 2, 3}, caches)))))
                .isEqualTo("A0-1 A2-3");
        assertThat(show(Policy.layout("csnh", "2c").limits("3:s").place(hosts(TWO_BY_FOUR))))
                .isEqualTo("A0-1 A4-5");
        assertThat(show(Policy.layout("csnh", "1n").limits("1:c").place(hosts(TWO_BY_FOUR))))
                .isEqualTo("A0-7");
        assertThatThrownBy(() -> Policy.layout("csnh", "9c").oversubscribe().place(hosts(TWO_BY_FOUR), 1))
                .hasMessageContaining("9c is wider than any of A");
        assertThatThrownBy(() -> Policy.layout("csnh", "2c").limits("1:s").place(hosts(TWO_BY_FOUR)))
                .hasMessageContaining("passes a limit by itself");
    }

    @Test
    void onlyOversubscriptionPassesALimitAndEvenThatNoMaxSlots() {
        List<Host> hosts = hosts(Machines.of(1, 2), Machines.of(1, 2));
        Policy policy = Policy.layout("cnh", "1c").limits("1:n");
        assertThatThrownBy(() -> policy.place(hosts, 3)).hasMessageContaining("only 2 of 3 ranks fit on A,B");
        assertThatThrownBy(() -> policy.place(hosts, 5)).hasMessageContaining("not enough slots");
        assertThat(show(policy.oversubscribe().place(hosts, 7))).isEqualTo("A0 B0 A0 A1 B0 B1 A0");
        List<Host> capped = hosts.stream().map(host -> host.withMaxSlots(3)).toList();
        assertThat(show(policy.oversubscribe().place(capped, 6))).isEqualTo("A0 B0 A0 A1 B0 B1");
        assertThatThrownBy(() -> policy.oversubscribe().place(capped, 7))
                .hasMessageContaining("even with oversubscription");
    }

    @Test
    void oversubscriptionSharesNoCoreWhileOneIsFree() {
        List<Host> hosts = hosts(Machines.of(1, 3), Machines.of(1, 3)).stream()
                .map(host -> host.withSlots(1))
                .toList();
        assertThat(show(Policy.layout("cnh", "1c").oversubscribe().place(hosts, 7)))
                .isEqualTo("A0 B0 A1 A2 B1 B2 A0");
    }

    @Test
    void sequentialRanksFollowTheOrderOfFirstUse() {
        List<Host> hosts = hosts(Machines.of(1, 2), Machines.of(1, 4));
        assertThat(show(Policy.layout("nch", "1c")
                        .order("s")
                        .place(List.of(hosts.get(1), hosts.get(0).withSlots(1)))))
                .isEqualTo("B0 B1 B2 B3 A0");
    }

    @Test
    void levelsNestAsTheHardwareDoes() {
        Placement placement = Policy.layout("sNcnh", "1c").place(hosts(Recorded.topology("2p2n2c2t.v2.xml")), 4);
        assertThat(show(placement)).isEqualTo("A0-1 A8-9 A4-5 A12-13");
    }

    @Test
    void defect18HostsAreComparedWithEachOtherOncePruned() {
        List<Host> hosts = hosts(Machines.of(1, 4), Machines.of(1, 2, 2), Machines.of(1, 4));
        assertThat(Policy.layout("cnh", "1c").place(hosts).isHomogeneous()).isTrue();
        Placement placement = Policy.layout("csnh", "1c").place(hosts);
        assertThat(placement.isHomogeneous()).isFalse();
        assertThat(placement.explain()).isEqualTo("""
                Max tree:
                node
                  1 x socket
                    4 x core
                      1 x hwthread
                  1 x socket
                    2 x core
                      1 x hwthread
                The hosts are not homogeneous:
                  A,C
                  B
                """);
    }

    @Provide
    Arbitrary<List<List<Integer>>> shapes() {
        return Arbitraries.integers()
                .between(1, 4)
                .list()
                .ofMinSize(1)
                .ofMaxSize(3)
                .list()
                .ofMinSize(1)
                .ofMaxSize(3);
    }

    @Provide
    Arbitrary<List<String>> layouts() {
        return Arbitraries.shuffle("n", "s", "c", "h", "N", "L2");
    }

    private static List<Host> hostsOf(List<List<Integer>> shapes) {
        return hosts(shapes.stream()
                .map(sockets ->
                        Machines.of(2, sockets.stream().mapToInt(cores -> cores).toArray()))
                .toArray(Topology[]::new));
    }

    /** LAMA as it is described: nested loops with ample bounds, skipping what a host does not have. */
    @Property(seed = "1", tries = 200)
    void theOrderIsThatOfNestedLoopsAndLosesNoThread(
            @ForAll("shapes") List<List<Integer>> shapes, @ForAll("layouts") List<String> layout) {
        List<String> loops =
                layout.stream().filter(level -> "nsch".contains(level)).toList();
        List<String> expected = new ArrayList<>();
        for (int turn = 0; turn < 4 * 4 * 4 * 4; turn++) {
            int host = (turn >> (2 * loops.indexOf("n"))) % 4;
            int socket = (turn >> (2 * loops.indexOf("s"))) % 4;
            int core = (turn >> (2 * loops.indexOf("c"))) % 4;
            int thread = (turn >> (2 * loops.indexOf("h"))) % 4;
            if (host < shapes.size()
                    && socket < shapes.get(host).size()
                    && core < shapes.get(host).get(socket)
                    && thread < 2) {
                int before = shapes.get(host).stream()
                        .limit(socket)
                        .mapToInt(cores -> cores)
                        .sum();
                expected.add("" + (char) ('A' + host) + (2 * (before + core) + thread));
            }
        }
        assertThat(show(Policy.layout(String.join("", layout), "1h").place(hostsOf(shapes))))
                .isEqualTo(String.join(" ", expected));
    }

    @Property(seed = "1", tries = 200)
    void noLimitIsOvershot(
            @ForAll("shapes") List<List<Integer>> shapes,
            @ForAll("layouts") List<String> layout,
            @ForAll @IntRange(min = 1, max = 3) int width,
            @ForAll @IntRange(min = 3, max = 5) int perSocket) {
        List<List<Integer>> wideEnough = new ArrayList<>(shapes);
        wideEnough.add(List.of(3));
        List<Host> hosts = hostsOf(wideEnough);
        Placement placement = Policy.layout(String.join("", layout), width + "c")
                .limits("2:c," + perSocket + ":s")
                .place(hosts);
        for (Host host : hosts) {
            List<Ranks> bindings = IntStream.range(0, placement.size())
                    .filter(rank -> placement.host(rank).equals(host))
                    .mapToObj(rank -> placement.cpus(rank).orElseThrow())
                    .toList();
            Topology topology = host.topology().orElseThrow();
            assertThat(bindings).allMatch(cpus -> cpus.size() == 2 * width);
            assertThat(topology.all(Level.CORE)).allMatch(core -> coresTaken(core, bindings) <= 2);
            assertThat(topology.all(Level.SOCKET)).allMatch(socket -> coresTaken(socket, bindings) <= perSocket);
        }
    }

    private static int coresTaken(Resource item, List<Ranks> bindings) {
        return bindings.stream()
                .mapToInt(cpus -> cpus.filter(item.cpus()::contains).size() / 2)
                .sum();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            csnhc | 1c    | 1:c     | has 'c' twice
            csn   | 1c    | 1:c     | lacks 'h'
            cnh   | 1s    | 1:c     | lacks 's'
            cnhL4 | 1c    | 1:c     | 'L4' is none of the levels
            cnh   | 2n    | 1:c     | more than one node
            cnh   | 1000c | 1:c     | from 1 to 999
            cnh   | 0c    | 1:c     | from 1 to 999
            cnh   | 1c    | 1:c,2c  | have 'c' twice
            cnh   | 1c    | 1:c,    | from 1 to 999
            """)
    void aMalformedRequestIsRefused(String layout, String binding, String limits, String why) {
        assertThatThrownBy(() -> Policy.layout(layout, binding).limits(limits))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(why);
    }
}
