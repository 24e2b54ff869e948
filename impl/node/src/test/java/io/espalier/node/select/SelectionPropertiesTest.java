package io.espalier.node.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;

class SelectionPropertiesTest {
    @Provide
    Arbitrary<Offer> offers() {
        Arbitrary<String[]> protocols =
                Arbitraries.subsetOf(Rail.SEND, Rail.PUT, Rail.GET).map(set -> set.toArray(String[]::new));
        Arbitrary<Rail> rails = Combinators.combine(
                        Arbitraries.of("p", "q", "r", "s", "t"),
                        Arbitraries.of("", "far"),
                        Arbitraries.of(0, 1024),
                        Arbitraries.of(0, 1, 7, 300, Integer.MAX_VALUE),
                        Arbitraries.of(1, 2),
                        protocols,
                        protocols,
                        Arbitraries.of(500L, 4096L, Long.MAX_VALUE))
                .as((name, scope, exclusivity, bandwidth, latency, advertised, implemented, size) -> Rail.builder(name)
                        .scope(name.equals("t") ? scope : "")
                        .exclusivity(exclusivity)
                        .bandwidth(bandwidth)
                        .latency(latency)
                        .advertised(advertised)
                        .implemented(implemented)
                        .maxSendSize(size)
                        .pipelineSendLength(size / 2)
                        .minPipelineSize(size / 3)
                        .build());
        // Four of five names leave at least three in both offers, so two rails always reach.
        return Combinators.combine(
                        Arbitraries.of("a", "b"),
                        rails.list().uniqueElements(Rail::name).ofMinSize(4).ofMaxSize(5))
                .as((peer, list) -> {
                    Offer.Builder offer = Offer.builder(peer);
                    list.forEach(offer::add);
                    return offer.build();
                });
    }

    @Property(seed = "1", tries = 300)
    void weightsSumToOne(@ForAll("offers") Offer one, @ForAll("offers") Offer other) {
        Selection selection = Selection.between(one, other);
        assertThat(selection.eager().rails())
                .isNotEmpty()
                .isSubsetOf(selection.send().rails());
        Stream.of(selection.send(), selection.eager(), selection.rdma())
                .filter(list -> !list.rails().isEmpty())
                .forEach(list -> assertThat(list.weights().stream()
                                .mapToDouble(weight -> weight)
                                .sum())
                        .isCloseTo(1, within(1e-12)));
    }

    @Property(seed = "1", tries = 300)
    void bothEndsComeToTheSameChoice(@ForAll("offers") Offer one, @ForAll("offers") Offer other) {
        assertThat(facts(Selection.between(one, other))).isEqualTo(facts(Selection.between(other, one)));
    }

    private static List<Object> facts(Selection selection) {
        return List.of(
                selection.explain(),
                selection.send().weights(),
                selection.protocols(),
                selection.maxSendSize(),
                selection.pipelineSendLength(),
                selection.sendLimit(),
                selection.split(10_000).toString());
    }

    @Property(seed = "1", tries = 300)
    void theSendListIsAllThatReachesWithTheHighestExclusivity(
            @ForAll("offers") Offer one, @ForAll("offers") Offer other) {
        List<String> sending = Selection.between(one, other).send().rails().stream()
                .map(Rail::name)
                .toList();
        List<Rail> both =
                Stream.concat(one.rails().stream(), other.rails().stream()).toList();
        List<String> high =
                twice(both.stream().filter(rail -> rail.exclusivity() > 0).toList());
        assertThat(sending).containsExactlyInAnyOrderElementsOf(high.isEmpty() ? twice(both) : high);
    }

    private static List<String> twice(List<Rail> rails) {
        return rails.stream()
                .filter(rail -> rails.stream()
                                .filter(each -> each.toString().equals(rail.toString()))
                                .count()
                        == 2)
                .map(Rail::name)
                .distinct()
                .toList();
    }

    @Property(seed = "1", tries = 300)
    void fragmentsCoverAMessageExactlyAndByWeight(
            @ForAll("offers") Offer one, @ForAll("offers") Offer other, @ForAll @LongRange(max = 20_000) long length) {
        Selection selection = Selection.between(one, other);
        List<Fragment> fragments = selection.split(length);
        assertCover(fragments, length, selection.maxSendSize());
        List<Rail> rails = selection.send().rails();
        for (Rail rail : rails) {
            double carried = fragments.stream()
                    .filter(fragment -> fragment.rail().equals(rail))
                    .mapToDouble(fragment -> (double) fragment.length())
                    .sum();
            assertThat(carried).isCloseTo(length * selection.send().weights().get(rails.indexOf(rail)), within(1.0));
        }
    }

    @Property(seed = "1", tries = 100)
    void theLongestMessageSplitsWithoutOverflow(@ForAll("offers") Offer offer) {
        long largest = Long.MAX_VALUE / 3;
        assertCover(Selection.between(offer, offer).send().split(Long.MAX_VALUE, largest), Long.MAX_VALUE, largest);
    }

    private static void assertCover(List<Fragment> fragments, long length, long largest) {
        long covered = 0;
        for (Fragment fragment : fragments) {
            assertThat(fragment.offset()).isEqualTo(covered);
            assertThat(fragment.length()).isBetween(1L, largest);
            covered += fragment.length();
        }
        assertThat(covered).isEqualTo(length);
    }
}
