package io.espalier.node.net;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/** One place where a node can be reached. */
public sealed interface Endpoint {
    String MEMORY = "memory";
    String UNIX = "unix";
    String TCP = "tcp";

    /** Best first. */
    List<String> TRANSPORTS = List.of(MEMORY, UNIX, TCP);

    String transport();

    /** Returns what a message calls this endpoint. */
    String where();

    /** A place in the in-memory network that has this random name. */
    record Memory(String network) implements Endpoint {
        @Override
        public String transport() {
            return MEMORY;
        }

        @Override
        public String where() {
            return "in-memory network " + network;
        }
    }

    /** A Unix-domain socket. */
    record Unix(String path) implements Endpoint {
        @Override
        public String transport() {
            return UNIX;
        }

        @Override
        public String where() {
            return path;
        }

        // Written out for the same reason as Tcp's.

        @Override
        @SuppressWarnings("lock") // Immutable, so no lock guards it.
        public boolean equals(@GuardSatisfied Unix this, @GuardSatisfied @Nullable Object other) {
            return other instanceof Unix unix && path.equals(unix.path);
        }

        @Override
        @SuppressWarnings("lock") // Likewise.
        public int hashCode(@GuardSatisfied Unix this) {
            return path.hashCode();
        }
    }

    /** A TCP port, at an address whose first {@code prefix} bits name its subnet. */
    record Tcp(InetSocketAddress address, int prefix) implements Endpoint {
        /** Returns the endpoint at an address whose subnet is not known, or at a host name. */
        public static Tcp at(InetSocketAddress address) {
            int bytes = address.isUnresolved() ? 0 : address.getAddress().getAddress().length;
            return new Tcp(address, Byte.SIZE * bytes);
        }

        @Override
        public String transport() {
            return TCP;
        }

        @Override
        public String where() {
            return Addresses.text(address);
        }

        // The first use of any record's own two methods costs a process some 40 ms, which its start cannot spare.

        @Override
        @SuppressWarnings("lock") // Immutable, so no lock guards it.
        public boolean equals(@GuardSatisfied Tcp this, @GuardSatisfied @Nullable Object other) {
            return other instanceof Tcp tcp && prefix == tcp.prefix && address.equals(tcp.address);
        }

        @Override
        @SuppressWarnings("lock") // Likewise.
        public int hashCode(@GuardSatisfied Tcp this) {
            return address.hashCode();
        }

        InetAddress ip() {
            return address.getAddress();
        }

        String subnet() {
            byte[] bytes = ip().getAddress();
            for (int bit = prefix; bit < Byte.SIZE * bytes.length; bit++) {
                bytes[bit / Byte.SIZE] &= (byte) ~(0x80 >> (bit % Byte.SIZE));
            }
            try {
                return Addresses.text(InetAddress.getByAddress(bytes)) + "/" + prefix;
            } catch (UnknownHostException e) {
                throw new AssertionError("they are as many bytes as an address has", e);
            }
        }
    }
}
