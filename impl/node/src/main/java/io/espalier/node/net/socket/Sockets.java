package io.espalier.node.net.socket;

import java.io.Closeable;
import java.io.IOException;

/** Closing a socket, and saying what went wrong with one. */
final class Sockets {
    private Sockets() {}

    static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // The descriptor is free all the same, and nothing more was to pass.
        }
    }

    static String describe(Throwable problem) {
        String message = problem.getMessage();
        return message == null ? problem.toString() : message;
    }
}
