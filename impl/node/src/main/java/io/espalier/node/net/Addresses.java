package io.espalier.node.net;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Addresses as people write them. The JDK puts a host name in front, and does not shorten IPv6. */
public final class Addresses {
    private static final int IPV6_GROUPS = 8;

    private Addresses() {}

    public static String text(InetAddress address) {
        String full = address.getHostAddress();
        if (address instanceof Inet4Address) {
            return full;
        }
        // RFC 5952: the first of the longest runs of two or more zeros is left out.
        String groups = ":" + full.replaceFirst("%.*", "") + ":";
        for (int zeros = IPV6_GROUPS; zeros >= 2 && !groups.contains("::"); zeros--) {
            groups = groups.replaceFirst(":0".repeat(zeros) + ":", "::");
        }
        return groups.replaceAll("^:(?!:)|(?<!:):$", "");
    }

    public static String text(InetSocketAddress address) {
        String host = address.isUnresolved() ? address.getHostString() : text(address.getAddress());
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + address.getPort();
    }
}
