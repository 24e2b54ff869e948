package io.espalier.node.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.Ranks;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.Envelope;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.RoutedMessage;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Frames that leave in slices and arrive in pieces. */
class FrameStreamTest {
    private static final int SIZE = 1 << 16;

    private static Payload payload(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return Payload.wrap(bytes);
    }

    private static Frame contribution(int members, int bytes) {
        Data data = new Data(IntStream.range(0, members)
                .mapToObj(member -> new Data.Entry(member, payload(bytes + member % 3)))
                .toList());
        return new Frame.Post(new Envelope(0, 1, new FenceMessage.Contribution(2, 1, data)));
    }

    private static Frame reduction() {
        Data.Combined array = new Data.Combined(Ranks.of(1, 3), payload(80_000).reducedBy(Operation.LONG_MAX));
        return new Frame.Post(
                new Envelope(0, 1, new FenceMessage.Contribution(2, 1, new Data(List.of(), List.of(array)))));
    }

    static Stream<Frame> frames() {
        Parcel parcel = new Parcel(Parcel.Purpose.MESSAGE, 1, 2, 3, 4, 5, payload(150_000));
        Address end = new Address(0, 1);
        return Stream.of(
                new Frame.Lookup(5),
                contribution(0, 0),
                contribution(3, 70_000),
                reduction(),
                // Slices end within the heads of entries.
                contribution(30_000, 2),
                new Frame.Post(new Envelope(0, 1, new RoutedMessage.Letter(end, end, 1, parcel))));
    }

    private static byte[] stream() {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        frames().forEach(frame -> all.writeBytes(Frames.encode(frame)));
        return all.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 1000, 1 << 16})
    void oneWritersSlicesAreTheFramesBytesAndAllButAFramesLastAreFull(int size) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        FrameWriter writer = new FrameWriter();
        ByteBuffer slice = ByteBuffer.allocate(size);
        frames().forEach(frame -> {
            int end = all.size() + writer.start(frame);
            while (!writer.writeTo(slice.clear())) {
                all.writeBytes(slice.array());
            }
            all.write(slice.array(), 0, slice.position());
            assertThat(all.size()).isEqualTo(end);
        });
        assertThat(Arrays.equals(all.toByteArray(), stream())).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 1000, 1 << 30})
    void framesComeBackFromPiecesOfAnySize(int piece) {
        byte[] stream = stream();
        FrameDecoder decoder = new FrameDecoder(1 << 20, SIZE);
        List<Frame> decoded = new ArrayList<>();
        for (int at = 0; at < stream.length; at += piece) {
            for (ByteBuffer in = ByteBuffer.wrap(stream, at, Math.min(piece, stream.length - at));
                    in.hasRemaining(); ) {
                Frame frame = decoder.take(in);
                if (frame != null) {
                    decoded.add(frame);
                }
            }
        }
        assertThat(decoded).containsExactlyElementsOf(frames().toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {7, Integer.MAX_VALUE, -1, 0})
    void aBadLengthIsRefusedAtOnce(int length) {
        byte[] longest = Frames.encode(new Frame.Lookup(5));
        FrameDecoder decoder = new FrameDecoder(longest.length - Wire.LENGTH_BYTES, SIZE);
        assertThat(decoder.take(ByteBuffer.wrap(longest))).isEqualTo(new Frame.Lookup(5));
        assertThatThrownBy(() -> decoder.take(ByteBuffer.allocate(Integer.BYTES).putInt(0, length)))
                .isInstanceOf(WireException.class);
    }

    @Test
    void aDecodedFrameKeepsNothingOfTheCallersArray() {
        byte[] bytes = Frames.encode(contribution(2, 5));
        Frame decoded = Frames.decode(bytes, SIZE);
        Arrays.fill(bytes, (byte) 0);
        assertThat(decoded).isEqualTo(contribution(2, 5));
    }
}
