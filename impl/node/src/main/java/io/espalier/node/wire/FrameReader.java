package io.espalier.node.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.ClosingMessage;
import io.espalier.core.membership.Identity;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Envelope;
import io.espalier.core.node.Protocols;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.PeerInfo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Turns bytes into a frame. Nothing is allocated on the word of a count: only for bytes that are really there. */
final class FrameReader {
    private static final Ranks NO_RANKS = Ranks.of();

    private final byte[] array;
    private final int size;
    private int at;
    private int memberLimit;

    private FrameReader(byte[] array, int size) {
        this.array = array;
        this.size = size;
    }

    /**
     * Reads one frame without its length, from a tree of at most {@code size} nodes. The caller gives the array up, and the
     * frame's payloads are parts of it.
     *
     * @throws WireException if it is malformed in any way
     */
    static Frame read(byte[] array, int size) {
        FrameReader reader = new FrameReader(array, size);
        Frame frame = reader.frame();
        require(reader.at == array.length, "bytes after its end");
        return frame;
    }

    private Frame frame() {
        int version = (int) read(1);
        if (version != Wire.VERSION) {
            throw malformed("wire version " + version);
        }
        int type = (int) read(1);
        return switch (type) {
            case Wire.INTRO -> new Frame.Intro(identity(), dialPurpose(), info(), text());
            case Wire.REFUSAL -> new Frame.Refusal(text());
            case Wire.LOOKUP -> new Frame.Lookup(node());
            case Wire.LOCATION -> new Frame.Location(node(), info());
            case Wire.APPLY -> new Frame.Apply(text(), payload());
            case Wire.REPLY -> new Frame.Reply(TermFrames.reply(this));
            default -> {
                long group = number();
                long round = number();
                memberLimit = group == Protocols.WORLD ? size : ProcessMap.MOST_RANKS;
                long epoch = number();
                int last = type == Wire.CONTRIBUTION ? below(memberLimit) : 0;
                yield new Frame.Post(new Envelope(group, epoch, message(type, round), last));
            }
        };
    }

    private Identity identity() {
        Identity identity = new Identity(read(Long.BYTES), read(Long.BYTES));
        require(identity.life() != Identity.NONE, "a life of 0");
        return identity;
    }

    private Frame.Purpose dialPurpose() {
        int purpose = (int) read(1);
        require(purpose < Wire.DIAL_PURPOSES.size(), "unknown purpose");
        return Wire.DIAL_PURPOSES.get(purpose);
    }

    private Message message(int type, long round) {
        return switch (type) {
            case Wire.CONTRIBUTION -> new FenceMessage.Contribution(round, number(), data());
            case Wire.REPORT ->
                new FenceMessage.Report(round, number(), flag(), flag(), flag(), members(), members(), nodes());
            case Wire.POLL -> new FenceMessage.Poll(round, flag());
            case Wire.DECISION -> decision(round);
            case Wire.MARK -> new FlowMessage.Mark(round);
            case Wire.ECHO -> new FlowMessage.Echo(round);
            case Wire.NOTICE -> new ClosingMessage.Notice(decidedRounds());
            case Wire.READY -> new ClosingMessage.Ready();
            case Wire.BEAT -> new MembershipMessage.Beat(number());
            case Wire.SUSPICION -> new MembershipMessage.Suspicion(nodes());
            case Wire.VIEW -> new MembershipMessage.View(number(), nodes(), below(size + 1L));
            case Wire.LETTER -> new RoutedMessage.Letter(daemon(), daemon(), round, parcel());
            case Wire.PROBE -> new RoutedMessage.Probe(daemon(), daemon(), round);
            case Wire.RECEIPT -> new RoutedMessage.Receipt(daemon(), daemon(), round, number());
            case Wire.NO_ROUTE -> new RoutedMessage.NoRoute(daemon(), daemon());
            case Wire.CAST -> new BroadcastMessage.Cast(round, flag(), new Entry(nodes(), parcel()));
            case Wire.QUERY -> new BroadcastMessage.Query(round, flag());
            case Wire.ACK -> new BroadcastMessage.Ack(round, number(), number());
            default -> TermFrames.read(this, type, round);
        };
    }

    private List<ClosingMessage.Decided> decidedRounds() {
        List<ClosingMessage.Decided> rounds = new ArrayList<>();
        long previous = -1;
        for (long left = read(Integer.BYTES); left > 0; left--) {
            long group = number();
            require(group > previous, "groups out of order");
            rounds.add(new ClosingMessage.Decided(group, number()));
            previous = group;
        }
        return List.copyOf(rounds);
    }

    FenceMessage.Decision decision(long round) {
        return new FenceMessage.Decision(round, number(), verdict(), flag(), data());
    }

    private AbortReason verdict() {
        int cause = (int) read(1);
        require(cause < Wire.CAUSES.size(), "unknown cause");
        return new AbortReason(Wire.CAUSES.get(cause), members(), members(), nodes(), nodes(), nodes());
    }

    /** It may be of another family, whose size is not known here. */
    private Address daemon() {
        return new Address((int) read(Short.BYTES), natural());
    }

    Parcel parcel() {
        int purpose = (int) read(1);
        require(purpose < Wire.PURPOSES.size(), "unknown purpose");
        return new Parcel(
                Wire.PURPOSES.get(purpose),
                natural(),
                number(),
                natural(),
                natural(),
                (int) read(Integer.BYTES),
                payload());
    }

    private Data data() {
        int word = (int) read(Integer.BYTES);
        if (word == 0) {
            return Data.NONE;
        }
        int entryCount = word & ~Wire.HAS_ARRAYS;
        List<Data.Combined> arrays = word == entryCount ? List.of() : arrays();
        require(entryCount <= (array.length - at) / FrameWriter.ENTRY_HEAD_BYTES, "cut short");
        Data.Entry[] entries = new Data.Entry[entryCount];
        for (int index = 0, previous = -1; index < entries.length; index++) {
            int member = below(memberLimit);
            Payload payload = payload();
            require(member > previous && payload.size() > 0, "payloads out of order or empty");
            entries[index] = new Data.Entry(member, payload);
            previous = member;
        }
        return new Data(List.of(entries), arrays);
    }

    private List<Data.Combined> arrays() {
        long count = read(Integer.BYTES);
        require(count > 0, "a count of 0 arrays");
        List<Data.Combined> arrays = new ArrayList<>();
        while (arrays.size() < count) {
            int operation = (int) read(1);
            require(operation < Wire.OPERATIONS.size(), "unknown operation");
            Ranks members = members();
            Payload values = payload();
            require(
                    !members.isEmpty() && values.size() % Long.BYTES == 0,
                    "an array of no member, or of no whole numbers");
            arrays.add(new Data.Combined(members, values.reducedBy(Wire.OPERATIONS.get(operation))));
        }
        return arrays;
    }

    Payload payload() {
        int length = (int) read(Integer.BYTES);
        return Payload.wrap(array, skip(length), length);
    }

    private Ranks members() {
        return ranks(memberLimit);
    }

    int node() {
        return below(size);
    }

    Ranks nodes() {
        return ranks(size);
    }

    private Ranks ranks(int limit) {
        long count = 2 * read(Integer.BYTES);
        require(count <= (array.length - at) / Integer.BYTES, "cut short");
        if (count == 0) {
            return NO_RANKS;
        }
        int[] ranges = new int[(int) count];
        for (int index = 0; index < count; index++) {
            ranges[index] = below(limit);
        }
        try {
            return Ranks.ofRanges(ranges);
        } catch (IllegalArgumentException e) {
            throw malformed("ranges out of order");
        }
    }

    int natural() {
        return below(Integer.MAX_VALUE + 1L);
    }

    private int below(long limit) {
        int rank = (int) read(Integer.BYTES);
        require(rank >= 0 && rank < limit, "a rank out of range");
        return rank;
    }

    long number() {
        long number = read(Long.BYTES);
        require(number >= 0, "a negative number");
        return number;
    }

    boolean flag() {
        int flag = (int) read(1);
        require(flag <= 1, "a flag other than 0 or 1");
        return flag == 1;
    }

    private PeerInfo info() {
        String host = text();
        List<Endpoint> endpoints = new ArrayList<>();
        for (int left = (int) read(1); left > 0; left--) {
            endpoints.add(endpoint());
        }
        return new PeerInfo(host, endpoints);
    }

    private Endpoint endpoint() {
        int kind = (int) read(1);
        return switch (kind) {
            case Wire.MEMORY_ENDPOINT -> new Endpoint.Memory(text());
            case Wire.UNIX_ENDPOINT -> new Endpoint.Unix(text());
            case Wire.TCP_ENDPOINT -> {
                Endpoint.Tcp endpoint = new Endpoint.Tcp(address(), (int) read(1));
                require(
                        endpoint.prefix() <= Endpoint.Tcp.at(endpoint.address()).prefix(),
                        "a prefix longer than its address");
                yield endpoint;
            }
            default -> throw malformed("unknown transport " + kind);
        };
    }

    private InetSocketAddress address() {
        try {
            InetAddress host = InetAddress.getByAddress(bytes((int) read(1)));
            return new InetSocketAddress(host, (int) read(Short.BYTES));
        } catch (UnknownHostException e) {
            throw malformed("an address of neither 4 nor 16 bytes");
        }
    }

    String text() {
        return new String(bytes((int) read(Short.BYTES)), UTF_8);
    }

    private byte[] bytes(int length) {
        int start = skip(length);
        return Arrays.copyOfRange(array, start, at);
    }

    /** Reads a big-endian number. Only one of eight bytes can be negative. */
    long read(int count) {
        long number = 0;
        for (int index = skip(count); index < at; index++) {
            number = number << Byte.SIZE | (array[index] & 0xFF);
        }
        return number;
    }

    /** Returns where the bytes start. */
    private int skip(int count) {
        if (count < 0 || count > array.length - at) {
            throw malformed("cut short");
        }
        at += count;
        return at - count;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw malformed(otherwise);
        }
    }

    static WireException malformed(String why) {
        return new WireException("malformed frame: " + why);
    }
}
