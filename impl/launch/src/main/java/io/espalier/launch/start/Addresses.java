package io.espalier.launch.start;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds the address at which daemons reach the launcher. Its host name often resolves to loopback, or not at all. */
public final class Addresses {
    private static final int CONNECT_MILLIS = 3_000;

    private Addresses() {}

    /** Returns this host's addresses, with the one that leads to the other host first and loopback last. */
    public static List<String> towards(String host) throws IOException {
        Optional<InetAddress> facing = facing(host);
        List<InetAddress> own = new ArrayList<>();
        for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
            if (each.isUp()) {
                each.inetAddresses()
                        .filter(address -> !address.isLinkLocalAddress())
                        .forEach(address -> own.add(address));
            }
        }
        own.sort(Comparator.<InetAddress>comparingInt(address -> (address.isLoopbackAddress() ? 4 : 0)
                + (facing.equals(Optional.of(address)) ? 0 : 2)
                + (address instanceof Inet4Address ? 0 : 1)));
        // An IPv6 address's scope names an interface of this host.
        return own.stream()
                .map(address -> address.getHostAddress().replaceFirst("%.*", ""))
                .toList();
    }

    /** Connecting a datagram socket consults the routing table and sends nothing. */
    private static Optional<InetAddress> facing(String host) {
        try (DatagramSocket probe = new DatagramSocket()) {
            probe.connect(new InetSocketAddress(InetAddress.getByName(host), 1));
            return Optional.of(probe.getLocalAddress());
        } catch (IOException knownOnlyToTheRemoteShell) {
            return Optional.empty();
        }
    }

    /** The launcher's address that answered, and this host's own on the way there. */
    public record Way(String launcher, String own) {}

    public static Way firstThatAnswers(List<String> addresses, int port) throws IOException {
        List<String> problems = new ArrayList<>();
        for (String address : addresses) {
            try (Socket probe = new Socket(java.net.Proxy.NO_PROXY)) {
                probe.connect(new InetSocketAddress(address, port), CONNECT_MILLIS);
                return new Way(address, probe.getLocalAddress().getHostAddress());
            } catch (IOException e) {
                problems.add(address + " (" + e.getMessage() + ")");
            }
        }
        throw new IOException("it cannot reach the launcher on port " + port + " of " + String.join(", ", problems)
                + "; see --address");
    }
}
