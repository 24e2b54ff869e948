package io.espalier.bench;

import io.espalier.launch.local.TimedRounds.Participant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.LogManager;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.protocols.BaseBundler;
import org.jgroups.protocols.FRAG4;
import org.jgroups.protocols.TCP;
import org.jgroups.protocols.TCPPING;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.protocols.pbcast.STABLE;
import org.jgroups.stack.IpAddress;

/** JGroups over TCP, with reliable and ordered delivery. */
final class JGroupsChannels {
    private JGroupsChannels() {}

    static JChannel connect(Participant participant, Consumer<byte[]> receiver) throws Exception {
        System.setProperty("java.net.preferIPv4Stack", "true");
        LogManager.getLogManager().reset();
        TCP tcp = new TCP();
        tcp.setBindAddress(participant.root().getAddress());
        // JGroups refuses port 0, but takes the first free one of a range.
        tcp.setBindPort(7800);
        tcp.setPortRange(1000 + participant.size());
        tcp.tcpNodelay(true);
        // Its default bundler, which has a queue for each destination, is seven times as slow with a burst.
        tcp.setBundlerType("transfer-queue");
        TCPPING discovery = new TCPPING();
        discovery.setInitialHosts(participant.id() == 0 ? List.of() : List.of(participant.root()));
        discovery.setPortRange(0);
        GMS membership =
                new GMS().setJoinTimeout(participant.id() == 0 ? 100 : 60_000).printLocalAddress(false);
        JChannel channel = new JChannel(
                tcp,
                discovery,
                new NAKACK2().useMcastXmit(false),
                new UNICAST3(),
                new STABLE(),
                membership,
                new FRAG4());
        channel.setDiscardOwnMessages(true).setReceiver(new Receiver() {
            @Override
            public void receive(Message message) {
                int start = message.getOffset();
                receiver.accept(
                        message.getLength() > 0
                                ? Arrays.copyOfRange(message.getArray(), start, start + message.getLength())
                                : new byte[0]);
            }
        });
        channel.connect("bench");
        // By default it drops what does not fit its queue, and repeats that a second later.
        ((BaseBundler) tcp.getBundler()).dropWhenFull(false);
        return channel;
    }

    static int rootPort(JChannel channel, Participant participant) {
        return participant.id() == 0
                ? ((IpAddress) channel.getProtocolStack().getTransport().localPhysicalAddress()).getPort()
                : participant.root().getPort();
    }
}
