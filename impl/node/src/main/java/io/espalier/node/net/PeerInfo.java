package io.espalier.node.net;

import io.espalier.node.select.Offer;
import io.espalier.node.select.Rail;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a node offers, as it travels in intro and location frames.
 *
 * @param host is the same for nodes that may share a Unix socket or a loopback address
 */
public record PeerInfo(String host, List<Endpoint> endpoints) {
    /** A frame counts them in one byte. */
    public static final int MOST_ENDPOINTS = 255;

    private static final int MEMORY_EXCLUSIVITY = 65536;
    private static final int UNIX_EXCLUSIVITY = 1024;
    private static final int SUBNET_EXCLUSIVITY = 1;
    private static final int ROUTED_EXCLUSIVITY = 0;

    public PeerInfo {
        if (endpoints.size() > MOST_ENDPOINTS) {
            throw new IllegalArgumentException(
                    "a node can offer " + MOST_ENDPOINTS + " addresses, not " + endpoints.size());
        }
        endpoints = List.copyOf(endpoints);
    }

    /** TCP is a rail for each subnet, and below them one that reaches any address by way of a router. */
    Offer offer(String peer) {
        Offer.Builder offer = Offer.builder(peer);
        Set<String> named = new HashSet<>();
        for (Endpoint endpoint : endpoints) {
            String name = railOf(endpoint);
            if (named.add(name)) {
                // Nothing is measured, so the order in which the node lists its addresses stands for their latency.
                offer.add(rail(name, endpoint).latency(named.size()).build());
            }
        }
        if (endpoints.stream().anyMatch(endpoint -> endpoint instanceof Endpoint.Tcp)) {
            offer.add(Rail.builder(Endpoint.TCP).exclusivity(ROUTED_EXCLUSIVITY).build());
        }
        return offer.build();
    }

    List<Endpoint> endpointsOn(Rail rail) {
        return endpoints.stream()
                .filter(endpoint ->
                        rail.name().equals(railOf(endpoint)) || rail.name().equals(endpoint.transport()))
                .toList();
    }

    /**
     * Returns whether the far end of a TCP connection is the other node's own, and so no proxy's.
     *
     * @param wasDialled whether this node made the connection, and so knows the port that the other listens on
     */
    public boolean isDirect(PeerInfo other, InetSocketAddress farEnd, boolean wasDialled) {
        for (Endpoint endpoint : other.endpoints) {
            if (endpoint instanceof Endpoint.Tcp tcp
                    && (wasDialled ? tcp.address().equals(farEnd) : tcp.ip().equals(farEnd.getAddress()))
                    && !shadows(other, endpoint)) {
                return true;
            }
        }
        return !wasDialled && host.equals(other.host);
    }

    /** Returns whether this endpoint of another node's would lead back to this node's own host. */
    boolean shadows(PeerInfo other, Endpoint endpoint) {
        return !host.equals(other.host)
                && endpoint instanceof Endpoint.Tcp theirs
                && (theirs.ip().isLoopbackAddress()
                        || endpoints.stream()
                                .anyMatch(own -> own instanceof Endpoint.Tcp tcp
                                        && tcp.ip().equals(theirs.ip())));
    }

    private static String railOf(Endpoint endpoint) {
        return endpoint instanceof Endpoint.Tcp tcp ? Endpoint.TCP + " on " + tcp.subnet() : endpoint.transport();
    }

    private Rail.Builder rail(String name, Endpoint endpoint) {
        Rail.Builder rail = Rail.builder(name);
        if (endpoint instanceof Endpoint.Memory memory) {
            return rail.exclusivity(MEMORY_EXCLUSIVITY).scope(memory.network());
        } else if (endpoint instanceof Endpoint.Tcp tcp) {
            return rail.exclusivity(SUBNET_EXCLUSIVITY).scope(tcp.ip().isLoopbackAddress() ? host : "");
        }
        return rail.exclusivity(UNIX_EXCLUSIVITY).scope(host);
    }
}
