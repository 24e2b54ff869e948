package io.espalier.node.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Ranks;
import io.espalier.core.daemon.Envelope;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.Verdict;
import io.espalier.core.machine.Message;
import io.espalier.core.membership.MembershipMessage;
import io.netty.buffer.ByteBuf;
import java.net.InetSocketAddress;
import java.util.List;

/** Turns a frame into bytes. */
public final class FrameWriter {
    private final ByteBuf out;

    private FrameWriter(ByteBuf out) {
        this.out = out;
    }

    /** Appends the frame to {@code out}, length first, and returns {@code out}. */
    public static ByteBuf write(Frame frame, ByteBuf out) {
        int start = out.writerIndex();
        new FrameWriter(out.writeInt(0)).frame(frame);
        return out.setInt(start, out.writerIndex() - start - Wire.LENGTH_BYTES);
    }

    private void frame(Frame frame) {
        if (frame instanceof Frame.Post post) {
            post(post.envelope());
        } else if (frame instanceof Frame.Intro intro) {
            head(Wire.INTRO).writeLong(intro.incarnation());
            address(intro.address());
            text(intro.setup());
        } else if (frame instanceof Frame.Refusal refusal) {
            head(Wire.REFUSAL);
            text(refusal.reason());
        } else if (frame instanceof Frame.Lookup lookup) {
            head(Wire.LOOKUP).writeInt(lookup.node());
        } else if (frame instanceof Frame.Location location) {
            head(Wire.LOCATION).writeInt(location.node());
            address(location.address());
        }
    }

    private void post(Envelope envelope) {
        Message message = envelope.message();
        if (message instanceof FenceMessage.Contribution contribution) {
            head(Wire.CONTRIBUTION, envelope, contribution.round()).writeLong(contribution.decided());
            data(contribution.data());
        } else if (message instanceof FenceMessage.Decision decision) {
            Verdict verdict = decision.verdict();
            head(Wire.DECISION, envelope, decision.round()).writeLong(decision.completed());
            out.writeByte(Wire.CAUSES.indexOf(verdict.cause()));
            List.of(verdict.absent(), verdict.cancelled(), verdict.lost(), verdict.silent(), verdict.unheard())
                    .forEach(this::ranks);
            out.writeBoolean(decision.withData());
            data(decision.data());
        } else if (message instanceof FenceMessage.Report report) {
            head(Wire.REPORT, envelope, report.round()).writeLong(report.decided());
            out.writeBoolean(report.whole()).writeBoolean(report.overdue()).writeBoolean(report.overflow());
            List.of(report.entered(), report.cancelled(), report.heard()).forEach(this::ranks);
        } else if (message instanceof FenceMessage.Poll poll) {
            head(Wire.POLL, envelope, poll.round()).writeBoolean(poll.overdue());
        } else if (message instanceof MembershipMessage.Beat beat) {
            head(Wire.BEAT, envelope, 0).writeLong(beat.epoch());
        } else if (message instanceof MembershipMessage.Suspicion suspicion) {
            head(Wire.SUSPICION, envelope, 0);
            ranks(suspicion.nodes());
        } else if (message instanceof MembershipMessage.View view) {
            head(Wire.VIEW, envelope, 0).writeLong(view.epoch());
            ranks(view.lost());
        } else {
            throw new IllegalArgumentException("no frame for " + message);
        }
    }

    private ByteBuf head(int type) {
        return out.writeByte(Wire.VERSION).writeByte(type);
    }

    private ByteBuf head(int type, Envelope envelope, long round) {
        return head(type).writeLong(envelope.group()).writeLong(round).writeLong(envelope.epoch());
    }

    private void data(Data data) {
        // Growing a large buffer piecemeal would copy it again and again.
        out.ensureWritable(data.entries().stream()
                .mapToInt(entry -> 2 * Integer.BYTES + entry.payload().size())
                .reduce(Integer.BYTES, Math::addExact));
        out.writeInt(data.entries().size());
        for (Data.Entry entry : data) {
            out.writeInt(entry.member()).writeInt(entry.payload().size());
            out.writeBytes(entry.payload().view());
        }
    }

    private void ranks(Ranks ranks) {
        int countAt = out.writerIndex();
        int count = 0;
        out.writeInt(0);
        for (int rank : ranks) {
            if (!ranks.contains(rank - 1)) {
                out.writeInt(rank);
                count++;
            }
            if (!ranks.contains(rank + 1)) {
                out.writeInt(rank);
            }
        }
        out.setInt(countAt, count);
    }

    private void address(InetSocketAddress address) {
        byte[] host = address.getAddress().getAddress();
        out.writeByte(host.length).writeBytes(host).writeShort(address.getPort());
    }

    private void text(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeShort(bytes.length).writeBytes(bytes);
    }
}
