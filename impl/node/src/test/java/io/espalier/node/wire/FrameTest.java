package io.espalier.node.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.espalier.core.Ranks;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.ClosingMessage;
import io.espalier.core.membership.Identity;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Envelope;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.PeerInfo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FrameTest {
    private static final int SIZE = 8;
    private static final String ZERO = "0000000000000000 ";

    /** Group 0, round 2, epoch 1. */
    private static final String FENCE = ZERO + "0000000000000002 0000000000000001 ";

    private static final String ROUNDLESS = ZERO + ZERO + "0000000000000001 ";

    private static final String ENDS = "0000 00000001 ffff 00000063 ";
    private static final String PARCEL = "01 00000001 0000000000000002 00000003 00000004 ffffffff 00000001 0a";

    /** The bytes follow docs/wire.md, and leave out the length. */
    static Stream<Arguments> frames() {
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0x1234);
        PeerInfo info = new PeerInfo(
                "h", List.of(new Endpoint.Memory("m"), new Endpoint.Unix("/s"), new Endpoint.Tcp(address, 32)));
        String offer = "0001 68 03 01 0001 6d 02 0002 2f73 03 047f000001 1234 20";
        Data data = new Data(List.of(new Data.Entry(3, Payload.wrap(new byte[] {10, 11}))));
        Data.Combined sum = new Data.Combined(Ranks.of(4, 5), Payload.of(new double[] {1.5}, Operation.DOUBLE_SUM));
        Address near = new Address(0, 1);
        Address far = new Address(0xFFFF, 99);
        Parcel parcel = new Parcel(Parcel.Purpose.BROADCAST, 1, 2, 3, 4, -1, Payload.wrap(new byte[] {10}));
        Ranks none = Ranks.of();
        AbortReason verdict =
                new AbortReason(AbortReason.Cause.DEADLINE, Ranks.of(1), none, none, Ranks.of(3), Ranks.of(7));
        return Stream.of(
                arguments(
                        new Frame.Intro(new Identity(9, -2), Frame.Purpose.WATCH, info, "ab"),
                        "0201 0000000000000009 fffffffffffffffe 02" + offer + "0002 6162"),
                arguments(new Frame.Refusal("é"), "0202 0002 c3a9"),
                arguments(new Frame.Lookup(5), "0203 00000005"),
                arguments(new Frame.Location(5, info), "0204 00000005" + offer),
                arguments(post(new MembershipMessage.Beat(1)), "0210" + ROUNDLESS + "0000000000000001"),
                arguments(
                        post(new MembershipMessage.Suspicion(Ranks.of(1, 2, 3, 7))),
                        "0211" + ROUNDLESS + "00000002 00000001 00000003 00000007 00000007"),
                arguments(
                        post(new MembershipMessage.View(1, none, 8)),
                        "0212" + ROUNDLESS + "0000000000000001 00000000 00000008"),
                arguments(
                        post(new ClosingMessage.Notice(List.of(new ClosingMessage.Decided(3, 4)))),
                        "0213" + ROUNDLESS + "00000001 0000000000000003 0000000000000004"),
                arguments(post(new ClosingMessage.Ready()), "0214" + ROUNDLESS),
                arguments(post(new FlowMessage.Mark(2)), "0224" + FENCE),
                arguments(post(new FlowMessage.Echo(2)), "0225" + FENCE),
                arguments(post(new RoutedMessage.Letter(near, far, 2, parcel)), "0230" + FENCE + ENDS + PARCEL),
                arguments(post(new RoutedMessage.Probe(near, far, 2)), "0231" + FENCE + ENDS),
                arguments(post(new RoutedMessage.Receipt(near, far, 2, 3)), "0232" + FENCE + ENDS + "0000000000000003"),
                arguments(post(new RoutedMessage.NoRoute(near, far)), "0233" + ROUNDLESS + ENDS),
                arguments(
                        post(new BroadcastMessage.Cast(2, true, new Entry(Ranks.of(6, 7), parcel))),
                        "0240" + FENCE + "01 00000001 00000006 00000007" + PARCEL),
                arguments(post(new BroadcastMessage.Query(2, false)), "0241" + FENCE + "00"),
                arguments(
                        post(new BroadcastMessage.Ack(2, 3, 4)), "0242" + FENCE + "0000000000000003 0000000000000004"),
                arguments(
                        new Frame.Post(new Envelope(
                                9,
                                1,
                                new FenceMessage.Report(
                                        2, 1, false, false, false, Ranks.range(0, 1 << 24), none, none))),
                        "0221 0000000000000009 0000000000000002 0000000000000001 0000000000000001 000000 00000001 00000000 00ffffff 00000000 00000000"),
                arguments(
                        new Frame.Post(new Envelope(0, 1, new FenceMessage.Contribution(2, 1, data), 6)),
                        "0220" + FENCE + "00000006 0000000000000001 00000001 00000003 00000002 0a0b"),
                arguments(
                        post(new FenceMessage.Report(2, 1, true, false, true, Ranks.of(4), none, Ranks.of(5))),
                        "0221" + FENCE + "0000000000000001 010001 00000001 00000004 00000004 00000000"
                                + "00000001 00000005 00000005"),
                arguments(
                        post(new FenceMessage.Contribution(2, 1, new Data(data.entries(), List.of(sum)))),
                        "0220" + FENCE + "00000000 0000000000000001 80000001 00000001 03 00000001 00000004 00000005"
                                + "00000008 3ff8000000000000 00000003 00000002 0a0b"),
                arguments(post(new FenceMessage.Poll(2, true)), "0222" + FENCE + "01"),
                arguments(
                        post(new FenceMessage.Decision(2, 1, verdict, true, data)),
                        "0223" + FENCE + "0000000000000001 01 00000001 00000001 00000001 00000000 00000000"
                                + "00000001 00000003 00000003 00000001 00000007 00000007"
                                + "01 00000001 00000003 00000002 0a0b"));
    }

    private static Frame post(Message message) {
        return new Frame.Post(new Envelope(0, 1, message));
    }

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }

    @ParameterizedTest
    @MethodSource("frames")
    void eachFrameHasItsDocumentedBytes(Frame frame, String hex) {
        assertThat(Frames.encode(frame)).isEqualTo(bytes(HexFormat.of().toHexDigits(bytes(hex).length) + hex));
        assertThat(FrameReader.read(bytes(hex), SIZE)).isEqualTo(frame);
    }

    @ParameterizedTest
    @MethodSource("frames")
    void aFrameCutAnywhereOrPaddedIsRefused(Frame frame, String hex) {
        for (int length = 0; length < bytes(hex).length; length++) {
            byte[] cut = Arrays.copyOf(bytes(hex), length);
            assertThatThrownBy(() -> FrameReader.read(cut, SIZE))
                    .as("%s", frame)
                    .hasMessageContaining("cut short");
        }
        assertThatThrownBy(() -> FrameReader.read(bytes(hex + "00"), SIZE)).hasMessageContaining("after its end");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0202 ffff 61",
                "0213" + ROUNDLESS + "ffffffff",
                "0230" + FENCE + ENDS + "00 00000000" + ZERO + "00000000 00000000 00000000 7fffffff",
                "0220" + FENCE + "00000000" + ZERO + "ffffffff",
                "0220" + FENCE + "00000000" + ZERO + "7fffffff",
                "0220" + FENCE + "00000000" + ZERO + "00000001 00000000 7fffffff 00",
                "0220" + FENCE + "00000000" + ZERO + "00000001 00000000 80000000",
                "0211" + ROUNDLESS + "7fffffff 00000000 00000000",
                "0211" + ROUNDLESS + "00000001 00000000 7ffffffe"
            })
    void defect11NoCountOrLengthIsBelieved(String hex) {
        assertThatThrownBy(() -> FrameReader.read(bytes(hex), SIZE)).isInstanceOf(WireException.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0103 00000005",
                "0203 00000008",
                "0201" + ZERO + ZERO + "00 0000 00 0000",
                "0201 0000000000000001" + ZERO + "03 0000 00 0000",
                "0213" + ROUNDLESS + "00000002" + ZERO + ZERO + ZERO + ZERO,
                "0220" + FENCE + "00000008" + ZERO + "00000000",
                "0212" + ROUNDLESS + ZERO + "00000000 00000009",
                "0231" + FENCE + "0000 ffffffff 0000 00000000",
                "0230" + FENCE + ENDS + "0a 00000000" + ZERO + "00000000 00000000 00000000 00000000",
                "0204 00000005 0000 01 03 037f0000 1234 08",
                "0204 00000005 0000 01 03 047f000001 1234 21",
                "0204 00000005 0000 01 04 0000",
                "027f" + FENCE,
                "0220" + FENCE + "00000000" + ZERO + "80000000 00000000",
                "0220" + FENCE + "00000000" + ZERO + "80000000 00000001 06 00000001 00000001 00000001 00000000",
                "0220" + FENCE + "00000000" + ZERO + "80000000 00000001 00 00000000 00000000",
                "0220" + FENCE + "00000000" + ZERO + "80000000 00000001 00 00000001 00000001 00000001 00000001 0a",
                "0222" + FENCE + "02",
                "0210" + ROUNDLESS + "ffffffffffffffff",
                "0211" + ROUNDLESS + "00000002 00000001 00000001 00000002 00000002",
                "0220" + FENCE + "00000000" + ZERO + "00000002 00000001 00000001 00 00000001 00000001 00"
            })
    void aValueOutOfRangeIsRefused(String hex) {
        assertThatThrownBy(() -> FrameReader.read(bytes(hex), SIZE)).isInstanceOf(WireException.class);
    }
}
