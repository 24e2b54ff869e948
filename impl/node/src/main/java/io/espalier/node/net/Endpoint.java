package io.espalier.node.net;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;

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
