package io.espalier.suite.network;

import static net.jqwik.api.Combinators.combine;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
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
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Envelope;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frames;
import io.espalier.node.wire.Wire;
import io.espalier.node.wire.WireException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class FramePropertiesTest {
    private static final int SIZE = 1 << 20;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private static final Arbitrary<Long> NUMBERS = Arbitraries.longs().greaterOrEqual(0);
    private static final Arbitrary<Integer> NODES = Arbitraries.integers().between(0, SIZE - 1);
    private static final Arbitrary<Boolean> FLAGS = Arbitraries.of(true, false);
    private static final Arbitrary<Ranks> RANKS =
            NODES.array(int[].class).ofMaxSize(6).map(Ranks::of);
    private static final Arbitrary<Payload> PAYLOADS =
            Arbitraries.bytes().array(byte[].class).ofMinSize(1).ofMaxSize(9).map(Payload::wrap);
    private static final Arbitrary<Address> DAEMONS =
            combine(Arbitraries.integers().between(0, 0xFFFF), NODES).as(Address::new);
    private static final Arbitrary<Data.Combined> ARRAYS = combine(
                    RANKS.filter(members -> !members.isEmpty()),
                    Arbitraries.longs().array(long[].class).ofMaxSize(2),
                    Arbitraries.of(Operation.class))
            .as((members, values, operation) -> new Data.Combined(members, Payload.of(values, operation)));
    private static final Arbitrary<Data> GATHERED = Arbitraries.maps(NODES, PAYLOADS)
            .ofMaxSize(4)
            .map(map -> new Data(new TreeMap<>(map)
                    .entrySet().stream()
                            .map(entry -> new Data.Entry(entry.getKey(), entry.getValue()))
                            .toList()));
    private static final Arbitrary<Data> DATA =
            combine(GATHERED, ARRAYS.list().ofMaxSize(2)).as((data, arrays) -> new Data(data.entries(), arrays));
    private static final Arbitrary<List<ClosingMessage.Decided>> DECIDED = Arbitraries.maps(NUMBERS, NUMBERS)
            .ofMaxSize(4)
            .map(map -> new TreeMap<>(map)
                    .entrySet().stream()
                            .map(entry -> new ClosingMessage.Decided(entry.getKey(), entry.getValue()))
                            .toList());
    private static final Arbitrary<Parcel> PARCELS = combine(
                    Arbitraries.of(Parcel.Purpose.class),
                    NODES,
                    NUMBERS,
                    NODES,
                    NODES,
                    Arbitraries.integers(),
                    PAYLOADS)
            .as(Parcel::new);
    private static final Arbitrary<AbortReason> VERDICTS = combine(
                    Arbitraries.of(AbortReason.Cause.class).filter(cause -> cause != AbortReason.Cause.MISSED),
                    RANKS,
                    RANKS,
                    RANKS,
                    RANKS,
                    RANKS)
            .as(AbortReason::new);

    @Provide
    Arbitrary<Frame> frames() {
        Arbitrary<Message> messages = Arbitraries.oneOf(
                combine(NUMBERS, NUMBERS, DATA).as(FenceMessage.Contribution::new),
                combine(NUMBERS, NUMBERS, FLAGS, FLAGS, FLAGS, RANKS, RANKS, RANKS)
                        .as(FenceMessage.Report::new),
                combine(NUMBERS, FLAGS).as(FenceMessage.Poll::new),
                combine(NUMBERS, NUMBERS, VERDICTS, FLAGS, DATA).as(FenceMessage.Decision::new),
                NUMBERS.map(FlowMessage.Mark::new),
                NUMBERS.map(FlowMessage.Echo::new),
                DECIDED.map(ClosingMessage.Notice::new),
                Arbitraries.just(new ClosingMessage.Ready()),
                NUMBERS.map(MembershipMessage.Beat::new),
                RANKS.map(MembershipMessage.Suspicion::new),
                combine(NUMBERS, RANKS, NODES).as(MembershipMessage.View::new),
                combine(DAEMONS, DAEMONS, NUMBERS, PARCELS).as(RoutedMessage.Letter::new),
                combine(DAEMONS, DAEMONS, NUMBERS).as(RoutedMessage.Probe::new),
                combine(DAEMONS, DAEMONS, NUMBERS, NUMBERS).as(RoutedMessage.Receipt::new),
                combine(DAEMONS, DAEMONS).as(RoutedMessage.NoRoute::new),
                combine(NUMBERS, FLAGS, combine(RANKS, PARCELS).as(Entry::new)).as(BroadcastMessage.Cast::new),
                combine(NUMBERS, FLAGS).as(BroadcastMessage.Query::new),
                combine(NUMBERS, NUMBERS, NUMBERS).as(BroadcastMessage.Ack::new));
        return combine(NUMBERS, NUMBERS, messages, NODES)
                .as((group, epoch, message, last) -> new Frame.Post(
                        new Envelope(group, epoch, message, message instanceof FenceMessage.Contribution ? last : 0)));
    }

    private static byte[] bytesOf(Frame frame) {
        byte[] whole = Frames.encode(frame);
        return Arrays.copyOfRange(whole, Wire.LENGTH_BYTES, whole.length);
    }

    @Property(seed = "1", tries = 500)
    void everyFrameComesBack(@ForAll("frames") Frame frame) {
        assertThat(Frames.decode(Frames.encode(frame), SIZE)).isEqualTo(frame);
    }

    /** Bytes that are random from the start would hardly ever get past the head, so they begin somewhere in a frame. */
    @Property(seed = "1", tries = 2000)
    void anyBytesGiveAFrameOrANamedErrorInLittleMemory(
            @ForAll("frames") Frame frame, @ForAll @IntRange(max = 120) int from, @ForAll byte[] noise) {
        byte[] real = bytesOf(frame);
        int start = from % real.length;
        byte[] bytes = Arrays.copyOf(real, Math.max(real.length, start + noise.length));
        System.arraycopy(noise, 0, bytes, start, noise.length);
        outcomeOf(bytes); // The first time loads classes.

        long before = THREADS.getCurrentThreadAllocatedBytes();
        Object outcome = outcomeOf(bytes);
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(64 << 10);
        assertThat(outcome).isInstanceOfAny(Frame.class, WireException.class);
    }

    private static Object outcomeOf(byte[] bytes) {
        try {
            return Frames.decode(
                    ByteBuffer.allocate(Wire.LENGTH_BYTES + bytes.length)
                            .putInt(bytes.length)
                            .put(bytes)
                            .array(),
                    SIZE);
        } catch (WireException e) {
            return e;
        }
    }
}
