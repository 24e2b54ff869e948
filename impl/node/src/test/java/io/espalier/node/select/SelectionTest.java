package io.espalier.node.select;

import static io.espalier.node.select.Rail.GET;
import static io.espalier.node.select.Rail.PUT;
import static io.espalier.node.select.Rail.SEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class SelectionTest {
    private static final Rail X =
            Rail.builder("X").bandwidth(300).latency(5).advertised(PUT).build();
    private static final Rail Y = Rail.builder("Y").bandwidth(100).latency(2).build();
    private static final Rail TCP =
            Rail.builder("tcp").exclusivity(0).bandwidth(900).build();

    private static Offer offer(String peer, Rail... rails) {
        Offer.Builder offer = Offer.builder(peer);
        Stream.of(rails).forEach(offer::add);
        return offer.build();
    }

    private static Selection shared(Rail... rails) {
        return Selection.between(offer("a", rails), offer("b", rails));
    }

    private static List<String> names(List<Rail> rails) {
        return rails.stream().map(Rail::name).toList();
    }

    @Test
    void theWorkedExampleOfBml() {
        Selection selection = shared(Y, X);
        assertThat(names(selection.send().rails())).containsExactly("X", "Y");
        assertThat(selection.send().weights()).containsExactly(0.75, 0.25);
        assertThat(names(selection.eager().rails())).containsExactly("Y");
        assertThat(names(selection.rdma().rails())).containsExactly("X");
        assertThat(selection.protocols()).containsExactlyInAnyOrder(SEND, PUT);
        assertThat(selection.split(1000)).hasToString("[750 bytes from 0 on X, 250 bytes from 750 on Y]");
    }

    @Test
    void defect19UnknownBandwidthsDoNotPushTheWeightsPastOne() {
        Rail unknown = Rail.builder("U").build();
        assertThat(shared(X, unknown, Y).send().weights()).containsExactly(0.75, 0.25, 0.0);
        assertThat(shared(unknown, Rail.builder("V").build()).send().weights()).containsExactly(0.5, 0.5);
    }

    @Test
    void defect20TheRdmaListReadsCorrectedFlags() {
        Rail boastful = Rail.builder("B").advertised(PUT, GET).implemented().build();
        Rail half = Rail.builder("H").advertised(PUT, GET).implemented(GET).build();
        assertThat(boastful.protocols()).containsExactly(SEND);
        assertThat(half.protocols()).containsExactly(GET);
        assertThat(names(shared(boastful, half).rdma().rails())).containsExactly("H");
    }

    @Test
    void defect20TheUnreachableReportNamesBothEndsAndTheOthersStayAdded() {
        PeerTable table = new PeerTable(offer("here", X, Y));
        assertThatThrownBy(() -> table.add(List.of(offer("there", TCP), offer("near", Y), offer("bare"))))
                .isInstanceOf(UnreachableException.class)
                .hasMessage("here and there have no transport in common: here offers X, Y; there offers tcp\n"
                        + "bare and here have no transport in common: bare offers nothing; here offers X, Y");
        assertThat(table.selection("there")).isEmpty();
        assertThat(table.selection("near")).isPresent();
    }

    @Test
    void addingAPeerTwiceHasNoEffectAndEachUsedRailIsPolledOnce() {
        PeerTable table = new PeerTable(offer("here", X, Y, TCP));
        table.add(List.of(offer("a", X, TCP), offer("b", X)));
        Selection first = table.selection("a").orElseThrow();
        table.add(List.of(offer("a", Y), offer("b")));
        assertThat(table.selection("a")).containsSame(first);
        assertThat(table.railsInUse()).containsExactly(X);

        assertThat(table.remove("a")).isTrue();
        assertThat(table.remove("a")).isFalse();
        table.add(List.of(offer("a", Y)));
        assertThat(table.railsInUse()).containsExactly(X, Y);
    }

    @Test
    void rdmaBetweenArchitecturesNeedsSupportAtBothEnds() {
        Rail any = Rail.builder("X").advertised(PUT).heterogeneousRdma(true).build();
        Offer sparc = Offer.builder("b").architecture("sparc").add(any).build();
        assertThat(Selection.between(offer("a", X), sparc).rdma().rails()).isEmpty();
        assertThat(Selection.between(offer("a", any), sparc).rdma().rails()).hasSize(1);
    }

    @Test
    void sizeLimitsComeFromTheirLists() {
        Rail plain = Rail.builder("P")
                .maxSendSize(10)
                .pipelineSendLength(99)
                .minPipelineSize(99)
                .build();
        Rail put = Rail.builder("Q")
                .advertised(PUT)
                .maxSendSize(20)
                .pipelineSendLength(3)
                .minPipelineSize(8)
                .build();
        Rail get = Rail.builder("R")
                .advertised(GET)
                .pipelineSendLength(5)
                .minPipelineSize(7)
                .build();
        Selection all = shared(plain, put, get);
        assertThat(List.of(all.maxSendSize(), all.pipelineSendLength(), all.sendLimit()))
                .containsExactly(10L, 5L, 8L);
        assertThat(List.of(shared(plain).pipelineSendLength(), shared(plain).sendLimit()))
                .containsOnly(0L);
    }

    @Test
    void aCursorGoesRoundAndAnEmptyListHasNone() {
        Iterator<Rail> cursor = shared(X, Y).send().cursor();
        assertThat(names(List.of(cursor.next(), cursor.next(), cursor.next()))).containsExactly("X", "Y", "X");
        assertThat(shared(Y).rdma().cursor()).isExhausted();
    }

    @Test
    void theExplanationGivesEachRailsFate() {
        Offer a = offer(
                "a",
                X,
                Y,
                TCP,
                Rail.builder("sm").scope("h1").build(),
                Rail.builder("ib").build());
        Offer b = offer(
                "b",
                X,
                Y,
                TCP,
                Rail.builder("sm").scope("h2").build(),
                Rail.builder("gm").build());
        assertThat(Selection.between(b, a).explain().lines().map(String::strip))
                .containsExactly(
                        "between a and b:",
                        "X: selected, with exclusivity 1024, weight 0.75, RDMA",
                        "Y: selected, with exclusivity 1024, weight 0.25, eager",
                        "tcp: outranked, with exclusivity 0 below 1024",
                        "sm: out of reach, as a is within 'h1' and b within 'h2'",
                        "ib: only a offers it",
                        "gm: only b offers it");
    }

    @Test
    void badInputIsRefused() {
        List.<ThrowingCallable>of(
                        () -> Rail.builder(" "),
                        () -> Rail.builder("r").bandwidth(-1),
                        () -> Rail.builder("r").maxSendSize(0),
                        () -> Rail.builder("r").advertised("atomic"),
                        () -> offer("a", X, X),
                        () -> shared(X).split(-1),
                        () -> shared(X).send().split(1, 0))
                .forEach(call -> assertThatIllegalArgumentException().isThrownBy(call));
        assertThatIllegalStateException().isThrownBy(() -> shared(Y).rdma().split(1, 1));
        assertThatThrownBy(() -> shared().split(1)).isInstanceOf(UnreachableException.class);
    }
}
