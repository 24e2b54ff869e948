package io.espalier.kit.replay;

import io.espalier.core.Group;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.BroadcastMessage;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.core.machine.StoredName;
import io.espalier.core.node.Envelope;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.NumberedProtocols;
import io.espalier.core.node.ProtocolEvent;
import io.espalier.core.node.Protocols;
import io.espalier.core.node.Setup;
import io.espalier.core.node.Step;
import io.espalier.core.routing.RoutedMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Shows the real {@link Protocols} as the one machine of {@code ControlNode}. It decides nothing. It stands in for the
 * driver, which carries out each batch in order, and for the relays, so a letter goes straight to its target.
 */
@SuppressWarnings("UnusedVariable") // Replay reads the fields by reflection.
final class WiredNode extends Machine {
    @StoredName("open")
    record Open(long ticket, String name, Ranks members) implements Input {}

    @StoredName("release")
    record Release(long ticket, long group) implements Input {}

    @StoredName("grow")
    record Grow(long ticket, int size) implements Input {}

    @StoredName("contacts")
    private record Contacts(int size) implements Effect {}

    @StoredName("done")
    private record Done(long ticket, long number) implements Effect {}

    @StoredName("refused")
    private record Refused(long ticket) implements Effect {}

    /** {@code reach} is how many nodes the transport had addresses for when the message was handed to it. */
    @StoredName("send")
    record Sent(int to, Message message, int reach) implements Effect {}

    /** A real message, which replay compares in the spec's form. */
    @StoredName("envelope")
    private static final class Carried implements Message {
        private final Object body;
        private final transient Message real;

        Carried(Message real) {
            this.body = ControlTerms.of(real);
            this.real = real;
        }
    }

    private final transient int self;
    private final transient NumberedProtocols protocols;
    private transient int reach;

    private final List<ControlTerms.Row> table = new ArrayList<>();
    private int size;
    private long delivered;

    WiredNode(int self, Setup setup, int groupLimit) {
        this.self = self;
        this.protocols = new NumberedProtocols(self, setup, Ranks.of(), groupLimit);
        this.reach = setup.size();
        this.size = protocols.groups().size();
    }

    @Override
    protected void handle(Input input) {
        for (ProtocolEvent event : give(input)) {
            carryOut(event);
        }
        size = protocols.groups().size();
        delivered = protocols.broadcast().delivered();
        table.clear();
        for (long id = 1; id <= delivered; id++) {
            Optional<GroupInfo> group = protocols.groups().group(id);
            if (group.isPresent()) {
                GroupInfo info = group.get();
                Ranks members = Ranks.range(0, info.roster().size());
                table.add(new ControlTerms.Row(id, info.name(), info.roster().hosts(members)));
            }
        }
    }

    private List<ProtocolEvent> give(Input input) {
        if (input instanceof Input.Receive receive && receive.message() instanceof Carried carried) {
            return protocols.receive(receive.from(), new Envelope(Protocols.WORLD, 0, carried.real));
        } else if (input instanceof Open open) {
            Payload data = protocols.groups().opening(open.name(), Group.ofNodes(0, open.members()));
            return protocols.open(open.ticket(), ProcessName.DAEMONS, data);
        } else if (input instanceof Release release) {
            return protocols.release(release.ticket(), release.group());
        } else if (input instanceof Grow grow) {
            NodeMap.Builder map = NodeMap.builder(0);
            for (int node = 0; node < grow.size(); node++) {
                map.add("host" + node, node, "any");
            }
            // The transport's format for contacts is its own: here, one byte for each node.
            return protocols.grow(grow.ticket(), map.build(), Payload.wrap(new byte[grow.size()]));
        }
        throw foreign(input);
    }

    private void carryOut(ProtocolEvent event) {
        if (event instanceof ProtocolEvent.Contacts contacts) {
            reach = contacts.addresses().size();
            emit(new Contacts(reach));
        } else if (event instanceof ProtocolEvent.Done done) {
            emit(new Done(done.ticket(), done.number()));
        } else if (event instanceof ProtocolEvent.Failed failed) {
            emit(new Refused(failed.ticket()));
        } else if (event instanceof Step step) {
            for (Effect effect : step.effects()) {
                if (effect instanceof Effect.Send send && send.to() != self) {
                    transmit(send.to(), send.message());
                }
            }
        }
    }

    /** The spec has no receipts and no views. One without an address is reported anyway, as a difference. */
    private void transmit(int to, Message message) {
        if (message instanceof RoutedMessage.Letter letter) {
            emit(new Sent(letter.target().node(), new Carried(message), reach));
        } else if (message instanceof BroadcastMessage || to >= reach) {
            emit(new Sent(to, new Carried(message), reach));
        }
    }
}
