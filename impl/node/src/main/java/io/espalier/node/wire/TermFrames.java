package io.espalier.node.wire;

import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.machine.Message;
import io.espalier.core.node.Envelope;
import io.espalier.core.term.Application;
import io.espalier.core.term.Change;
import io.espalier.core.term.ConsensusMessage;
import io.espalier.core.term.HandoverMessage;
import io.espalier.core.term.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The frames that only a named tree has, in both directions. */
final class TermFrames {
    private static final int ALONE = 0;
    private static final int WAIT = 1;
    private static final int DENIED = 2;
    private static final int WELCOME = 3;

    private TermFrames() {}

    // Writing

    static void write(FrameWriter writer, Envelope envelope) {
        Message message = envelope.message();
        if (message instanceof ConsensusMessage consensus) {
            write(writer, envelope, consensus);
        } else if (message instanceof Application application) {
            writer.head(Wire.APPLICATION, envelope);
            writer.block(application.card());
        } else if (message instanceof HandoverMessage.Standing standing) {
            ByteWriter out = writer.head(Wire.STANDING, envelope)
                    .writeLong(standing.delivered() + 1)
                    .writeInt(standing.fences().size());
            standing.fences()
                    .forEach(at ->
                            out.writeLong(at.group()).writeLong(at.decided()).writeLong(at.entered()));
        } else if (message instanceof HandoverMessage.Missed missed) {
            writer.head(Wire.MISSED, envelope);
            writer.parcel(missed.entry().parcel());
        } else if (message instanceof HandoverMessage.News news) {
            writer.head(Wire.NEWS, envelope).writeBoolean(news.isDoubtful());
            writer.decision(news.decision());
        } else if (message instanceof HandoverMessage.Table table) {
            writer.head(Wire.TABLE, envelope);
            writer.tail(table.groups());
        } else if (message instanceof HandoverMessage) {
            writer.head(message instanceof HandoverMessage.Resume ? Wire.RESUME : Wire.STABLE, envelope);
        } else {
            throw new IllegalArgumentException("no frame for " + message);
        }
    }

    private static void write(FrameWriter writer, Envelope envelope, ConsensusMessage message) {
        int term = message.term();
        if (message instanceof ConsensusMessage.Prepare prepare) {
            writer.head(Wire.PREPARE, envelope).writeInt(term).writeLong(prepare.ballot());
        } else if (message instanceof ConsensusMessage.Promise promise) {
            writer.head(Wire.PROMISE, envelope)
                    .writeInt(term)
                    .writeLong(promise.ballot())
                    .writeLong(promise.voted());
            write(writer, promise.vote());
        } else if (message instanceof ConsensusMessage.Accept accept) {
            writer.head(Wire.ACCEPT, envelope).writeInt(term).writeLong(accept.ballot());
            write(writer, accept.change());
        } else if (message instanceof ConsensusMessage.Accepted accepted) {
            writer.head(Wire.ACCEPTED, envelope).writeInt(term).writeLong(accepted.ballot());
        } else if (message instanceof ConsensusMessage.Install install) {
            writer.head(Wire.INSTALL, envelope).writeInt(term);
            writeChanges(writer, install.changes());
        }
    }

    static void write(FrameWriter writer, Reply reply) {
        ByteWriter out = writer.head(Wire.REPLY);
        if (reply instanceof Reply.Alone alone) {
            out.writeByte(ALONE).writeLong(alone.life());
        } else if (reply instanceof Reply.Denied denied) {
            out.writeByte(DENIED);
            writer.text(denied.why());
        } else if (reply instanceof Reply.Welcome welcome) {
            out.writeByte(WELCOME).writeLong(welcome.tree());
            out.writeInt(welcome.id()).writeInt(welcome.term()).writeInt(welcome.nextId());
            writeJoiners(writer, welcome.members());
            writeChanges(writer, welcome.recent());
        } else {
            out.writeByte(WAIT);
        }
    }

    private static void writeChanges(FrameWriter writer, List<Change> changes) {
        writer.out.writeInt(changes.size());
        changes.forEach(change -> write(writer, change));
    }

    private static void write(FrameWriter writer, Change change) {
        writer.out.writeInt(change.term());
        writeJoiners(writer, change.joined());
        writer.ranks(change.lost());
    }

    private static void writeJoiners(FrameWriter writer, List<Change.Joiner> joiners) {
        writer.out.writeInt(joiners.size());
        for (Change.Joiner joiner : joiners) {
            writer.out.writeInt(joiner.id());
            writer.block(joiner.card());
        }
    }

    // Reading

    static Message read(FrameReader in, int type, long round) {
        return switch (type) {
            case Wire.PREPARE -> new ConsensusMessage.Prepare(in.natural(), in.number());
            case Wire.PROMISE -> new ConsensusMessage.Promise(in.natural(), in.number(), in.number(), change(in));
            case Wire.ACCEPT -> new ConsensusMessage.Accept(in.natural(), in.number(), change(in));
            case Wire.ACCEPTED -> new ConsensusMessage.Accepted(in.natural(), in.number());
            case Wire.INSTALL -> new ConsensusMessage.Install(in.natural(), changes(in));
            case Wire.APPLICATION -> new Application(in.payload());
            case Wire.STANDING -> new HandoverMessage.Standing(in.number() - 1, positions(in));
            case Wire.RESUME -> new HandoverMessage.Resume();
            case Wire.MISSED -> new HandoverMessage.Missed(round, new Entry(Ranks.of(), in.parcel()));
            case Wire.NEWS -> new HandoverMessage.News(in.flag(), in.decision(round));
            case Wire.TABLE -> new HandoverMessage.Table(round, in.payload());
            case Wire.STABLE -> new HandoverMessage.Stable(round);
            default -> throw FrameReader.malformed("unknown type " + type);
        };
    }

    static Reply reply(FrameReader in) {
        return switch ((int) in.read(1)) {
            case ALONE -> new Reply.Alone(in.number());
            case WAIT -> new Reply.Wait();
            case DENIED -> new Reply.Denied(in.text());
            case WELCOME ->
                new Reply.Welcome(in.number(), in.natural(), in.natural(), in.natural(), joiners(in), changes(in));
            default -> throw FrameReader.malformed("unknown reply");
        };
    }

    private static List<HandoverMessage.Position> positions(FrameReader in) {
        List<HandoverMessage.Position> positions = TermFrames.<HandoverMessage.Position>list(
                in, () -> new HandoverMessage.Position(in.number(), in.number(), in.number()));
        for (int index = 1; index < positions.size(); index++) {
            if (positions.get(index - 1).group() >= positions.get(index).group()) {
                throw FrameReader.malformed("groups out of order");
            }
        }
        return positions;
    }

    private static List<Change> changes(FrameReader in) {
        return TermFrames.<Change>list(in, () -> change(in));
    }

    private static Change change(FrameReader in) {
        return new Change(in.natural(), joiners(in), in.nodes());
    }

    private static List<Change.Joiner> joiners(FrameReader in) {
        return TermFrames.<Change.Joiner>list(in, () -> new Change.Joiner(in.node(), in.payload()));
    }

    private static <T> List<T> list(FrameReader in, Supplier<T> element) {
        List<T> all = new ArrayList<>();
        for (long left = in.read(Integer.BYTES); left > 0; left--) {
            all.add(element.get());
        }
        return all;
    }
}
