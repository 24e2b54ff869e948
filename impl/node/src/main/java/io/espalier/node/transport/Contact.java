package io.espalier.node.transport;

import io.espalier.node.select.Offer;
import io.espalier.node.select.Rail;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a node offers, as it travels in intro and location frames.
 *
 * @param host is the same for nodes that may share a Unix socket or a loopback address
 */
public record Contact(String host, List<Door> doors) {
    /** A frame counts them in one byte. */
    public static final int MOST_DOORS = 255;

    private static final int MEMORY_EXCLUSIVITY = 65536;
    private static final int UNIX_EXCLUSIVITY = 1024;
    private static final int SUBNET_EXCLUSIVITY = 1;
    private static final int ROUTED_EXCLUSIVITY = 0;

    public Contact {
        if (doors.size() > MOST_DOORS) {
            throw new IllegalArgumentException("a node can offer " + MOST_DOORS + " addresses, not " + doors.size());
        }
        doors = List.copyOf(doors);
    }

    /** TCP is a rail for each subnet, and below them one that reaches any address by way of a router. */
    Offer offer(String peer) {
        Offer.Builder offer = Offer.builder(peer);
        Set<String> named = new HashSet<>();
        for (Door door : doors) {
            String name = railOf(door);
            if (named.add(name)) {
                // Nothing is measured, so the order in which the node lists its addresses stands for their latency.
                offer.add(rail(name, door).latency(named.size()).build());
            }
        }
        if (doors.stream().anyMatch(door -> door instanceof Door.Tcp)) {
            offer.add(Rail.builder(Door.TCP).exclusivity(ROUTED_EXCLUSIVITY).build());
        }
        return offer.build();
    }

    List<Door> doorsOn(Rail rail) {
        return doors.stream()
                .filter(door -> rail.name().equals(railOf(door)) || rail.name().equals(door.transport()))
                .toList();
    }

    /** Returns whether this door of another node's would lead back to this node's own host. */
    boolean shadows(Contact other, Door door) {
        return !host.equals(other.host)
                && door instanceof Door.Tcp theirs
                && (theirs.ip().isLoopbackAddress()
                        || doors.stream()
                                .anyMatch(own ->
                                        own instanceof Door.Tcp tcp && tcp.ip().equals(theirs.ip())));
    }

    private static String railOf(Door door) {
        return door instanceof Door.Tcp tcp ? Door.TCP + " on " + tcp.subnet() : door.transport();
    }

    private Rail.Builder rail(String name, Door door) {
        Rail.Builder rail = Rail.builder(name);
        if (door instanceof Door.Memory memory) {
            return rail.exclusivity(MEMORY_EXCLUSIVITY).scope(memory.network());
        } else if (door instanceof Door.Tcp tcp) {
            return rail.exclusivity(SUBNET_EXCLUSIVITY).scope(tcp.ip().isLoopbackAddress() ? host : "");
        }
        return rail.exclusivity(UNIX_EXCLUSIVITY).scope(host);
    }
}
