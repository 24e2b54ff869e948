package io.espalier.bench;

import io.espalier.launch.local.TimedRounds;
import io.espalier.launch.local.TimedRounds.Exchange;
import io.espalier.launch.local.TimedRounds.Joined;
import io.espalier.launch.local.TimedRounds.Participant;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntFunction;
import org.jgroups.BytesMessage;
import org.jgroups.JChannel;

/** A JVM user's alternative: all send to the coordinator, which answers with one reliable multicast over TCP. */
public final class JGroupsBarrier implements Exchange {
    private final Participant participant;
    private final JChannel channel;
    private final BlockingQueue<byte[]> inbox = new LinkedBlockingQueue<>();

    private JGroupsBarrier(Participant participant) throws Exception {
        this.participant = participant;
        this.channel = JGroupsChannels.connect(participant, inbox::add);
    }

    public static void main(String[] arguments) throws Exception {
        TimedRounds.run(arguments, participant -> {
            JGroupsBarrier barrier = new JGroupsBarrier(participant);
            return new Joined(JGroupsChannels.rootPort(barrier.channel, participant), barrier);
        });
    }

    @Override
    public IntFunction<ByteBuffer> exchange(byte[] data) throws Exception {
        byte[] all = participant.id() == 0 ? gather(data) : contribute(data);
        return id -> ByteBuffer.wrap(all, id * data.length, data.length);
    }

    private byte[] contribute(byte[] data) throws Exception {
        byte[] signed = ByteBuffer.allocate(4 + data.length)
                .putInt(participant.id())
                .put(data)
                .array();
        channel.send(new BytesMessage(channel.getView().getCoord(), signed));
        return inbox.take();
    }

    private byte[] gather(byte[] data) throws Exception {
        byte[] all = Arrays.copyOf(data, data.length * participant.size());
        for (int missing = participant.size() - 1; missing > 0; missing--) {
            ByteBuffer signed = ByteBuffer.wrap(inbox.take());
            signed.get(all, signed.getInt() * data.length, data.length);
        }
        channel.send(new BytesMessage(null, all));
        return all;
    }
}
