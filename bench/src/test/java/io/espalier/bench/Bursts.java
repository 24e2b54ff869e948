package io.espalier.bench;

import static io.espalier.launch.local.TimedNode.TIMEOUT;

import io.espalier.launch.local.TimedNode;
import io.espalier.launch.local.TimedRounds;
import io.espalier.launch.local.TimedRounds.Exchange;
import io.espalier.launch.local.TimedRounds.Joined;
import io.espalier.launch.local.TimedRounds.Participant;
import io.espalier.node.Node;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntFunction;
import org.jgroups.BytesMessage;
import org.jgroups.JChannel;

/** Small messages between two processes. In a round, one sends a burst without waiting, and the other answers its last. */
final class Bursts implements Exchange {
    static final int MESSAGES = 10_000;

    private interface Sender {
        void send(byte[] data) throws Exception;
    }

    private final boolean answers;
    private final BlockingQueue<byte[]> lasts = new LinkedBlockingQueue<>();
    private Sender sender;
    private int count;

    private Bursts(Participant participant) {
        if (participant.size() != 2) {
            throw new IllegalArgumentException("bursts are between two processes");
        }
        this.answers = participant.id() == 0;
    }

    public static final class OfNode {
        private OfNode() {}

        public static void main(String[] arguments) throws Exception {
            TimedRounds.run(arguments, participant -> {
                Bursts bursts = new Bursts(participant);
                Node node = TimedNode.start(participant);
                var unused = node.receive(0, delivery -> bursts.receive(delivery.data()));
                bursts.sender = data -> {
                    var unusedToo = node.send(1 - node.id(), 0, data, TIMEOUT);
                };
                return new Joined(node.rootAddress().getPort(), bursts);
            });
        }
    }

    public static final class OfJGroups {
        private OfJGroups() {}

        public static void main(String[] arguments) throws Exception {
            TimedRounds.run(arguments, participant -> {
                Bursts bursts = new Bursts(participant);
                JChannel channel = JGroupsChannels.connect(participant, bursts::receive);
                bursts.sender = data -> channel.send(
                        new BytesMessage(channel.getView().getMembers().get(1 - participant.id()), data));
                return new Joined(JGroupsChannels.rootPort(channel, participant), bursts);
            });
        }
    }

    /** Both libraries call this for one message at a time. */
    private void receive(byte[] data) {
        if (!answers || ++count % MESSAGES == 0) {
            lasts.add(data);
        }
    }

    @Override
    public IntFunction<ByteBuffer> exchange(byte[] data) throws Exception {
        for (int left = answers ? 0 : MESSAGES; left > 0; left--) {
            sender.send(data);
        }
        byte[] last = lasts.take();
        if (answers) {
            sender.send(data);
        }
        return id -> ByteBuffer.wrap(last);
    }
}
