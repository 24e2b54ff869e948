package io.espalier.kit.vectors;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.AbortReason.Cause;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import io.espalier.core.machine.Terms;
import io.espalier.core.membership.ClosingMessage;
import io.espalier.core.membership.Identity;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Envelope;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.PeerInfo;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Frames;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Frames of every type. Neighbouring fields hold different values, so that a codec which swaps them fails. */
final class FrameVectors {
    static final int MAX_SIZE = 300;

    private static final long MOST = Long.MAX_VALUE;
    private static final long BEYOND_DOUBLES = (1L << 53) + 1;
    private static final int LAST_NODE = MAX_SIZE - 1;
    private static final int LAST_MEMBER = ProcessMap.MOST_RANKS - 1;
    private static final Ranks NONE = Ranks.of();
    private static final String HOST = "n01";
    private static final String IPV4 = "c0000201";
    private static final String IPV6 = "20010db8000000000000000000000001";
    private static final String SETUP =
            "size 8, max size 300, shape radix:2, release tree, routing tree, result limit 536870912";

    private final ArrayNode cases = Json.array();

    ObjectNode all() {
        transport();
        membership();
        fence();
        courier();
        broadcast();
        return Json.object().put("maxSize", MAX_SIZE).set("frames", cases);
    }

    private void transport() {
        Endpoint ipv4 = new Endpoint.Tcp(address(IPV4, 7117), 24);
        Endpoint ipv6 = new Endpoint.Tcp(address(IPV6, 65535), 128);
        List<Endpoint> all =
                List.of(new Endpoint.Memory("5f0c"), new Endpoint.Unix("/tmp/espalier-1/socket"), ipv4, ipv6);
        intro(
                "to join, over IPv4",
                new Identity(0x0102030405060708L, Identity.NONE),
                Frame.Purpose.JOIN,
                List.of(ipv4));
        Identity high = new Identity(0xfedcba9876543210L, 0x8070605040302010L);
        intro("over IPv6, with the lives' top bits set", high, Frame.Purpose.CHOSEN, List.of(ipv6));
        intro("to watch, with every transport", new Identity(1, 2), Frame.Purpose.WATCH, all);
        refusal("in ASCII", "the setup differs");
        refusal("without text", "");
        refusal("with characters of 2, 3 and 4 bytes", "é € " + Character.toString(0x1F333));
        for (int node : new int[] {0, LAST_NODE}) {
            add("lookup", "of node " + node, Json.object().put("node", node), new Frame.Lookup(node));
        }
        location("over IPv4", 5, List.of(ipv4));
        location("over IPv6", LAST_NODE, List.of(ipv6));
        location("with every transport", 6, all);
        location("with no door", 7, List.of());
    }

    private void membership() {
        post("ordinary", new MembershipMessage.Beat(3));
        post("with the largest numbers", 0, MOST, new MembershipMessage.Beat(MOST));
        post("with a number that no double holds", new MembershipMessage.Beat(BEYOND_DOUBLES));
        post("with three ranges", new MembershipMessage.Suspicion(Ranks.of(1, 2, 3, 5, LAST_NODE)));
        post("with nobody lost, at the max size", new MembershipMessage.View(2, NONE, MAX_SIZE));
        post("that ends the tree", new MembershipMessage.View(3, Ranks.of(0, 4), 8));
        post("with no rounds", new ClosingMessage.Notice(List.of()));
        post(
                "with two groups",
                new ClosingMessage.Notice(
                        List.of(new ClosingMessage.Decided(0, 7), new ClosingMessage.Decided(MOST, BEYOND_DOUBLES))));
        post("ordinary", new ClosingMessage.Ready());
    }

    private void fence() {
        Data data = new Data(List.of(new Data.Entry(0, payload("00")), new Data.Entry(LAST_NODE, payload("0aff80"))));
        Data last = new Data(List.of(new Data.Entry(LAST_MEMBER, payload("7f"))));
        post("to a barrier", new FenceMessage.Contribution(1, 0, Data.NONE));
        post("with data", new Envelope(0, 1, new FenceMessage.Contribution(3, 2, data), 5));
        Message largest = new FenceMessage.Contribution(MOST - 2, MOST - 3, last);
        post("with the largest numbers", new Envelope(MOST, MOST - 1, largest, LAST_MEMBER));
        Data.Combined sum = new Data.Combined(Ranks.of(1, 2, 5), Payload.of(new double[] {1.5}, Operation.DOUBLE_SUM));
        Data.Combined none = new Data.Combined(Ranks.of(3), Payload.of(new long[0], Operation.LONG_MAX));
        post("to a reduction", new FenceMessage.Contribution(3, 2, new Data(List.of(), List.of(sum))));
        post(
                "of members that disagree",
                new FenceMessage.Contribution(3, 2, new Data(data.entries(), List.of(sum, none))));
        post("whole", new FenceMessage.Report(3, 2, true, false, false, Ranks.range(4, 8), NONE, NONE));
        post("overdue", new FenceMessage.Report(3, 2, false, true, false, Ranks.of(4, 6), Ranks.of(6), Ranks.of(5)));
        Ranks everyone = Ranks.range(0, ProcessMap.MOST_RANKS);
        post(
                "of overflow in the largest group",
                9,
                1,
                new FenceMessage.Report(3, 2, false, false, true, everyone, NONE, NONE));
        post("for a missing contribution", new FenceMessage.Poll(2, false));
        post("of an inquiry", new FenceMessage.Poll(BEYOND_DOUBLES, true));
        post("to complete", new FenceMessage.Decision(3, 3, AbortReason.NONE, true, data));
        post("to complete a barrier", new FenceMessage.Decision(3, 3, AbortReason.NONE, true, Data.NONE));
        abort(new AbortReason(Cause.DEADLINE, Ranks.of(1), NONE, NONE, Ranks.of(3), Ranks.of(7, 11)));
        abort(new AbortReason(Cause.CANCEL, NONE, Ranks.of(2), NONE, NONE, NONE));
        abort(new AbortReason(Cause.LOST, Ranks.of(1), Ranks.of(2), Ranks.of(4), NONE, Ranks.of(8)));
        abort(new AbortReason(Cause.LIMIT, NONE, NONE, NONE, NONE, NONE));
        abort(new AbortReason(Cause.MISMATCH, NONE, NONE, NONE, NONE, NONE));
        post("in place of a repeat", 9, 1, new FlowMessage.Mark(3));
        post("of a mark", 9, 2, new FlowMessage.Echo(3));
    }

    private void courier() {
        Address near = new Address(2, 1);
        Address far = new Address(ProcessName.LAST_FAMILY, Integer.MAX_VALUE);
        for (Parcel.Purpose purpose : Parcel.Purpose.values()) {
            Parcel parcel = new Parcel(purpose, 1, 2, 3, 4, 5, payload("0a0b"));
            post("with purpose " + lower(purpose.name()), new RoutedMessage.Letter(near, new Address(2, 0), 6, parcel));
        }
        int most = Integer.MAX_VALUE;
        Parcel edge = new Parcel(Parcel.Purpose.MESSAGE, most, MOST, most, most, Integer.MIN_VALUE, Payload.EMPTY);
        post("empty, with the largest numbers and the least tag", new RoutedMessage.Letter(near, far, MOST, edge));
        post("ordinary", new RoutedMessage.Probe(near, far, 6));
        post("for a probe", new RoutedMessage.Receipt(far, near, 5, 6));
        post("ordinary", new RoutedMessage.NoRoute(far, near));
    }

    private void broadcast() {
        Parcel parcel = new Parcel(Parcel.Purpose.BROADCAST, 1, 2, 3, 4, -1, payload("0a"));
        post("down the tree", new BroadcastMessage.Cast(6, false, new Entry(NONE, parcel)));
        post("direct, with newcomers", new BroadcastMessage.Cast(7, true, new Entry(Ranks.range(8, 12), parcel)));
        post("down the tree", new BroadcastMessage.Query(6, false));
        post("direct", new BroadcastMessage.Query(MOST, true));
        post("for a query", new BroadcastMessage.Ack(4, 5, 6));
    }

    private void intro(String about, Identity identity, Frame.Purpose purpose, List<Endpoint> endpoints) {
        ObjectNode fields = Json.object().put("life", HexFormat.of().toHexDigits(identity.life()));
        fields.put("tree", HexFormat.of().toHexDigits(identity.tree()));
        fields.put("purpose", lower(purpose.name())).set("offer", offer(endpoints));
        add(
                "intro",
                about,
                fields.put("setup", SETUP),
                new Frame.Intro(identity, purpose, new PeerInfo(HOST, endpoints), SETUP));
    }

    private static ObjectNode offer(List<Endpoint> endpoints) {
        ObjectNode offer = Json.object().put("host", HOST);
        ArrayNode list = offer.putArray("doors");
        for (Endpoint endpoint : endpoints) {
            if (endpoint instanceof Endpoint.Memory memory) {
                list.addObject().put("transport", "memory").put("network", memory.network());
            } else if (endpoint instanceof Endpoint.Unix unix) {
                list.addObject().put("transport", "unix").put("path", unix.path());
            } else if (endpoint instanceof Endpoint.Tcp tcp) {
                ObjectNode fields = list.addObject().put("transport", "tcp");
                fields.set("address", fields(tcp.address()));
                fields.put("prefix", tcp.prefix());
            }
        }
        return offer;
    }

    private void refusal(String about, String reason) {
        add("refusal", about, Json.object().put("reason", reason), new Frame.Refusal(reason));
    }

    private void location(String about, int node, List<Endpoint> endpoints) {
        ObjectNode fields = Json.object().put("node", node);
        fields.set("offer", offer(endpoints));
        add("location", about, fields, new Frame.Location(node, new PeerInfo(HOST, endpoints)));
    }

    private void abort(AbortReason verdict) {
        post("with cause " + lower(verdict.cause().name()), new FenceMessage.Decision(3, 2, verdict, false, Data.NONE));
    }

    private void post(String about, Message message) {
        post(about, 0, 1, message);
    }

    private void post(String about, long group, long epoch, Message message) {
        post(about, new Envelope(group, epoch, message));
    }

    private void post(String about, Envelope envelope) {
        Message message = envelope.message();
        ObjectNode fields = Json.object();
        if (message instanceof FenceMessage.Contribution) {
            fields.put("last", envelope.last());
        }
        fields.setAll(FrameFields.of(message));
        add(Terms.kindOf(message.getClass()), about, fields, new Frame.Post(envelope))
                .putObject("header")
                .put("group", Long.toString(envelope.group()))
                .put("round", Long.toString(message.round()))
                .put("epoch", Long.toString(envelope.epoch()));
    }

    private ObjectNode add(String type, String about, ObjectNode fields, Frame content) {
        ObjectNode frame = cases.addObject().put("name", type + " " + about).put("type", type);
        frame.put("hex", Json.hex(Frames.encode(content))).set("fields", fields);
        return frame;
    }

    static ObjectNode fields(InetSocketAddress address) {
        return Json.object()
                .put("ip", Json.hex(address.getAddress().getAddress()))
                .put("port", address.getPort());
    }

    static InetSocketAddress address(String ip, int port) {
        try {
            return new InetSocketAddress(InetAddress.getByAddress(HexFormat.of().parseHex(ip)), port);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(ip + " has neither 4 nor 16 bytes", e);
        }
    }

    private static Payload payload(String hex) {
        return Payload.wrap(HexFormat.of().parseHex(hex));
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
