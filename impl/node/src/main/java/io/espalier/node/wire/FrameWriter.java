package io.espalier.node.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Ranks;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.ClosingMessage;
import io.espalier.core.membership.MembershipMessage;
import io.espalier.core.node.Envelope;
import io.espalier.core.routing.RoutedMessage;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.PeerInfo;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/**
 * Turns a frame into bytes, as many at a time as there is room for. Many links can so send one result with no copy of the
 * whole. One writer takes frame after frame.
 */
public final class FrameWriter {
    /** What precedes the payload of an entry: its member and its length. */
    public static final int ENTRY_HEAD_BYTES = 2 * Integer.BYTES;

    /** What precedes {@link #payload}: at first the frame's head, and then that of each array and entry. */
    final ByteWriter out = new ByteWriter();

    // A frame ends with a parcel's bytes or with data, and nothing else in it is the user's.
    private Payload payload = Payload.EMPTY;
    private Data data = Data.NONE;

    private int headWritten;
    private int payloadWritten;
    private int nextPart;

    public FrameWriter() {}

    /** Begins a frame, and returns how many bytes it has. */
    public int start(Frame frame) {
        payload = Payload.EMPTY;
        data = Data.NONE;
        nextPart = 0;
        startPart().writeInt(0);
        frame(frame);
        long size = out.size()
                + payload.size()
                + data.bytes()
                + (long) ENTRY_HEAD_BYTES * data.entries().size();
        for (int index = data.arrays().size() - 1; index >= 0; index--) {
            size += 1 + Integer.BYTES * (2L + data.arrays().get(index).members().ranges().length);
        }
        out.setFirstInt(Math.toIntExact(size) - Wire.LENGTH_BYTES);
        return (int) size;
    }

    /** Writes as much of the rest as fits, and returns whether that was all. */
    public boolean writeTo(ByteBuffer slice) {
        do {
            int count = Math.min(slice.remaining(), out.size() - headWritten);
            slice.put(out.array(), headWritten, count);
            headWritten += count;
            if (payloadWritten < payload.size()) {
                payloadWritten += payload.copyTo(slice, payloadWritten);
            }
            if (headWritten < out.size() || payloadWritten < payload.size()) {
                return false;
            }
        } while (nextPart());
        payload = Payload.EMPTY;
        data = Data.NONE;
        return true;
    }

    /** Moves on to the data's next array or entry, if it has one. */
    private boolean nextPart() {
        int index = nextPart++;
        int arrays = data.arrays().size();
        if (index < arrays) {
            Data.Combined array = data.arrays().get(index);
            payload = array.payload();
            startPart().writeByte(Wire.OPERATIONS.indexOf(array.operation()));
            ranks(array.members());
        } else if (index < arrays + data.entries().size()) {
            Data.Entry entry = data.entries().get(index - arrays);
            payload = entry.payload();
            startPart().writeInt(entry.member());
        } else {
            return false;
        }
        out.writeInt(payload.size());
        return true;
    }

    private ByteWriter startPart() {
        headWritten = 0;
        payloadWritten = 0;
        return out.clear();
    }

    private void frame(Frame frame) {
        if (frame instanceof Frame.Post post) {
            post(post.envelope());
        } else if (frame instanceof Frame.Intro intro) {
            head(Wire.INTRO).writeLong(intro.identity().life());
            out.writeLong(intro.identity().tree()).writeByte(Wire.DIAL_PURPOSES.indexOf(intro.purpose()));
            info(intro.info());
            text(intro.setup());
        } else if (frame instanceof Frame.Refusal refusal) {
            head(Wire.REFUSAL);
            text(refusal.reason());
        } else if (frame instanceof Frame.Lookup lookup) {
            head(Wire.LOOKUP).writeInt(lookup.node());
        } else if (frame instanceof Frame.Location location) {
            head(Wire.LOCATION).writeInt(location.node());
            info(location.info());
        } else if (frame instanceof Frame.Apply apply) {
            head(Wire.APPLY);
            text(apply.setup());
            tail(apply.card());
        } else if (frame instanceof Frame.Reply answer) {
            TermFrames.write(this, answer.reply());
        }
    }

    private void post(Envelope envelope) {
        Message message = envelope.message();
        if (message instanceof FenceMessage fence) {
            fence(envelope, fence);
        } else if (message instanceof RoutedMessage routed) {
            courier(envelope, routed);
        } else if (message instanceof BroadcastMessage.Cast cast) {
            head(Wire.CAST, envelope).writeBoolean(cast.direct());
            ranks(cast.entry().joins());
            parcel(cast.entry().parcel());
        } else if (message instanceof BroadcastMessage.Query query) {
            head(Wire.QUERY, envelope).writeBoolean(query.direct());
        } else if (message instanceof BroadcastMessage.Ack ack) {
            head(Wire.ACK, envelope).writeLong(ack.delivered()).writeLong(ack.queried());
        } else if (message instanceof MembershipMessage.Beat beat) {
            head(Wire.BEAT, envelope).writeLong(beat.epoch());
        } else if (message instanceof MembershipMessage.Suspicion suspicion) {
            head(Wire.SUSPICION, envelope);
            ranks(suspicion.nodes());
        } else if (message instanceof MembershipMessage.View view) {
            head(Wire.VIEW, envelope).writeLong(view.epoch());
            ranks(view.lost());
            out.writeInt(view.size());
        } else if (message instanceof FlowMessage) {
            head(message instanceof FlowMessage.Mark ? Wire.MARK : Wire.ECHO, envelope);
        } else if (message instanceof ClosingMessage.Notice notice) {
            head(Wire.NOTICE, envelope).writeInt(notice.rounds().size());
            notice.rounds().forEach(decided -> out.writeLong(decided.group()).writeLong(decided.round()));
        } else if (message instanceof ClosingMessage.Ready) {
            head(Wire.READY, envelope);
        } else {
            TermFrames.write(this, envelope);
        }
    }

    private void fence(Envelope envelope, FenceMessage message) {
        if (message instanceof FenceMessage.Contribution contribution) {
            head(Wire.CONTRIBUTION, envelope).writeInt(envelope.last()).writeLong(contribution.decided());
            data(contribution.data());
        } else if (message instanceof FenceMessage.Decision decision) {
            head(Wire.DECISION, envelope);
            decision(decision);
        } else if (message instanceof FenceMessage.Report report) {
            head(Wire.REPORT, envelope).writeLong(report.decided());
            out.writeBoolean(report.whole()).writeBoolean(report.overdue()).writeBoolean(report.overflow());
            ranks(report.entered(), report.cancelled(), report.heard());
        } else if (message instanceof FenceMessage.Poll poll) {
            head(Wire.POLL, envelope).writeBoolean(poll.overdue());
        }
    }

    void decision(FenceMessage.Decision decision) {
        AbortReason verdict = decision.verdict();
        out.writeLong(decision.completed()).writeByte(Wire.CAUSES.indexOf(verdict.cause()));
        ranks(verdict.absent(), verdict.cancelled(), verdict.lost(), verdict.silent(), verdict.unheard());
        out.writeBoolean(decision.withData());
        data(decision.data());
    }

    private void courier(Envelope envelope, RoutedMessage message) {
        if (message instanceof RoutedMessage.Letter letter) {
            head(Wire.LETTER, envelope, message);
            parcel(letter.parcel());
        } else if (message instanceof RoutedMessage.Receipt receipt) {
            head(Wire.RECEIPT, envelope, message).writeLong(receipt.probed());
        } else {
            head(message instanceof RoutedMessage.Probe ? Wire.PROBE : Wire.NO_ROUTE, envelope, message);
        }
    }

    ByteWriter head(int type) {
        return out.writeByte(Wire.VERSION).writeByte(type);
    }

    ByteWriter head(int type, Envelope envelope) {
        return head(type)
                .writeLong(envelope.group())
                .writeLong(envelope.message().round())
                .writeLong(envelope.epoch());
    }

    private ByteWriter head(int type, Envelope envelope, RoutedMessage routed) {
        head(type, envelope)
                .writeShort(routed.source().family())
                .writeInt(routed.source().node());
        return out.writeShort(routed.target().family()).writeInt(routed.target().node());
    }

    void parcel(Parcel parcel) {
        out.writeByte(Wire.PURPOSES.indexOf(parcel.purpose()))
                .writeInt(parcel.origin())
                .writeLong(parcel.ticket());
        out.writeInt(parcel.job()).writeInt(parcel.rank()).writeInt(parcel.tag());
        tail(parcel.data());
    }

    /** Writes the bytes that end a frame, with their length. They are not copied. */
    void tail(Payload bytes) {
        out.writeInt(bytes.size());
        payload = bytes;
    }

    /** The same for a few bytes anywhere. */
    void block(Payload bytes) {
        out.writeInt(bytes.size()).writeBytes(bytes.toArray());
    }

    private void data(Data tail) {
        data = tail;
        if (tail.arrays().isEmpty()) {
            out.writeInt(tail.entries().size());
        } else {
            out.writeInt(tail.entries().size() | Wire.HAS_ARRAYS)
                    .writeInt(tail.arrays().size());
        }
    }

    void ranks(Ranks... sets) {
        for (Ranks ranks : sets) {
            int[] ranges = ranks.ranges();
            out.writeInt(ranges.length / 2);
            for (int bound : ranges) {
                out.writeInt(bound);
            }
        }
    }

    private void info(PeerInfo info) {
        text(info.host());
        out.writeByte(info.endpoints().size());
        for (Endpoint endpoint : info.endpoints()) {
            if (endpoint instanceof Endpoint.Memory memory) {
                out.writeByte(Wire.MEMORY_ENDPOINT);
                text(memory.network());
            } else if (endpoint instanceof Endpoint.Unix unix) {
                out.writeByte(Wire.UNIX_ENDPOINT);
                text(unix.path());
            } else if (endpoint instanceof Endpoint.Tcp tcp) {
                out.writeByte(Wire.TCP_ENDPOINT);
                address(tcp.address());
                out.writeByte(tcp.prefix());
            }
        }
    }

    private void address(InetSocketAddress address) {
        byte[] host = address.getAddress().getAddress();
        out.writeByte(host.length).writeBytes(host).writeShort(address.getPort());
    }

    void text(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeShort(bytes.length).writeBytes(bytes);
    }
}
