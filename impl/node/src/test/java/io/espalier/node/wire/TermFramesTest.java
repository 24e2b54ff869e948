package io.espalier.node.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.Envelope;
import io.espalier.core.term.Application;
import io.espalier.core.term.Change;
import io.espalier.core.term.ConsensusMessage;
import io.espalier.core.term.HandoverMessage;
import io.espalier.core.term.Reply;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TermFramesTest {
    private static final int SIZE = Integer.MAX_VALUE;
    private static final Payload CARD = Payload.wrap(new byte[] {10});

    /** The bytes follow docs/wire.md, and leave out the length. */
    static Stream<Arguments> frames() {
        Change change = new Change(3, List.of(new Change.Joiner(9, CARD)), Ranks.of(4));
        String card = "00000001 0a";
        String joiners = "00000001 00000009" + card;
        String changed = "00000003" + joiners + "00000001 00000004 00000004";
        String ballot = "00000002" + number(7);
        return Stream.of(
                arguments(new Frame.Apply("a", CARD), "0205 0001 61" + card),
                arguments(new Frame.Reply(new Reply.Alone(5)), "0206 00" + number(5)),
                arguments(new Frame.Reply(new Reply.Wait()), "0206 01"),
                arguments(new Frame.Reply(new Reply.Denied("a")), "0206 02 0001 61"),
                arguments(
                        new Frame.Reply(new Reply.Welcome(5, 9, 3, 10, change.joined(), List.of(change))),
                        "0206 03" + number(5) + "00000009 00000003 0000000a" + joiners + "00000001" + changed),
                post(new ConsensusMessage.Prepare(2, 7), "50", ballot),
                post(new ConsensusMessage.Promise(2, 7, 6, change), "51", ballot + number(6) + changed),
                post(new ConsensusMessage.Accept(2, 7, change), "52", ballot + changed),
                post(new ConsensusMessage.Accepted(2, 7), "53", ballot),
                post(new ConsensusMessage.Install(2, List.of(change)), "54", "00000002 00000001" + changed),
                post(new Application(CARD), "55", card),
                post(new HandoverMessage.Standing(-1, List.of()), "60", number(0) + "00000000"),
                post(
                        standing(1, 4),
                        "60",
                        number(8) + "00000002" + number(1) + number(2) + number(3) + number(4) + number(2) + number(3)),
                post(new HandoverMessage.Resume(), "61", ""),
                post(
                        new HandoverMessage.Missed(
                                6, new Entry(Ranks.of(), new Parcel(Parcel.Purpose.VIEW, 1, 2, 3, 4, 5, CARD))),
                        "62",
                        "09 00000001" + number(2) + "00000003 00000004 00000005" + card),
                post(
                        new HandoverMessage.News(
                                true, new FenceMessage.Decision(6, 6, AbortReason.NONE, true, Data.NONE)),
                        "63",
                        "01" + number(6) + "00" + "00000000".repeat(5) + "01 00000000"),
                post(new HandoverMessage.Table(6, CARD), "64", card),
                post(new HandoverMessage.Stable(6), "65", ""));
    }

    private static Message standing(long first, long second) {
        return new HandoverMessage.Standing(
                7, List.of(new HandoverMessage.Position(first, 2, 3), new HandoverMessage.Position(second, 2, 3)));
    }

    private static String number(long value) {
        return HexFormat.of().toHexDigits(value);
    }

    private static Arguments post(Message message, String type, String fields) {
        return arguments(
                new Frame.Post(new Envelope(0, 1, message)),
                "02" + type + number(0) + number(message.round()) + number(1) + fields);
    }

    @ParameterizedTest
    @MethodSource("frames")
    void aFrameHasTheDocumentedBytesAndNoPartOfThemIsOne(Frame frame, String hex) {
        byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
        assertThat(Frames.encode(frame))
                .hasSize(Wire.LENGTH_BYTES + bytes.length)
                .endsWith(bytes);
        assertThat(FrameReader.read(bytes, SIZE)).isEqualTo(frame);
        for (int length = 0; length < bytes.length; length++) {
            byte[] part = Arrays.copyOf(bytes, length);
            assertThatThrownBy(() -> FrameReader.read(part, SIZE)).isInstanceOf(WireException.class);
        }
    }

    @Test
    void aStandingWithAGroupTwiceIsRefused() {
        byte[] bytes = Frames.encode(new Frame.Post(new Envelope(0, 1, standing(4, 4))));
        assertThatThrownBy(() -> Frames.decode(bytes, SIZE)).hasMessageContaining("groups out of order");
    }
}
