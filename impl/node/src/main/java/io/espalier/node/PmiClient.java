package io.espalier.node;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;

/** As much of PMI-1 as a rank needs to learn one address from another. */
final class PmiClient {
    private final Socket socket;
    private final BufferedReader replies;
    private int rank;
    private int size;
    private String space = "";

    private PmiClient(Socket socket) throws IOException {
        this.socket = socket;
        this.replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
    }

    static PmiClient connect(String hostAndPort, String id) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        socket.connect(address(hostAndPort));
        PmiClient client = new PmiClient(socket);
        client.send("initack pmiid=" + id);
        if (client.replies.readLine() == null) {
            socket.close();
            throw new IllegalStateException("this rank is in its job already");
        }
        client.size = Integer.parseInt(lastValue(client.reply()));
        client.rank = Integer.parseInt(lastValue(client.reply()));
        client.reply();
        client.call("init pmi_version=1 pmi_subversion=1");
        client.space = lastValue(client.call("get_my_kvsname"));
        return client;
    }

    static InetSocketAddress address(String hostAndPort) {
        int colon = hostAndPort.lastIndexOf(':');
        return new InetSocketAddress(
                hostAndPort.substring(0, colon), Integer.parseInt(hostAndPort.substring(colon + 1)));
    }

    int rank() {
        return rank;
    }

    int size() {
        return size;
    }

    void put(String key, String value) throws IOException {
        call("put kvsname=" + space + " key=" + key + " value=" + value);
    }

    void barrier() throws IOException {
        call("barrier_in");
    }

    String get(String key) throws IOException {
        return lastValue(call("get kvsname=" + space + " key=" + key));
    }

    /** More calls do no harm. */
    synchronized void finish() {
        try (socket) {
            call("finalize");
        } catch (IOException closedOrDaemonIsGone) {
            // Either way there is nobody to tell.
        }
    }

    private String call(String command) throws IOException {
        send(command);
        return reply();
    }

    private void send(String command) throws IOException {
        socket.getOutputStream().write(("cmd=" + command + "\n").getBytes(ISO_8859_1));
    }

    private String reply() throws IOException {
        String line = replies.readLine();
        if (line == null || line.contains(" rc=-")) {
            throw new IOException(line == null ? "the host's daemon is gone" : "the host's daemon says " + line);
        }
        return line;
    }

    private static String lastValue(String reply) {
        return reply.substring(reply.lastIndexOf('=') + 1);
    }
}
