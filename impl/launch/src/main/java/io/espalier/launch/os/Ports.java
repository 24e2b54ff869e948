package io.espalier.launch.os;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Finds a port for a root, which the others must be told before it listens. */
public final class Ports {
    private Ports() {}

    /** Returns one that was free just now. Another process may take it before the caller does. */
    public static int free(InetAddress address) throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, address)) {
            return probe.getLocalPort();
        }
    }
}
