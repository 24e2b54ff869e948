package io.espalier.launch.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.espalier.core.Ranks;
import io.espalier.launch.os.Descriptor;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.Map;
import java.util.Optional;

/** Speaks PMI-1.1 to a launcher, over an inherited descriptor or a port. */
public final class Pmi1Client implements FenceClient {
    /** Some servers read a line into 1,024 bytes, although they declare a limit of 1,024 for the value alone. */
    private static final int LONGEST_LINE = 1_000;

    private static final int LONGEST_KEY = 32;

    private interface Sender {
        void send(byte[] bytes) throws IOException;
    }

    private record Wire(BufferedReader replies, Sender requests) {
        static Wire of(InputStream replies, Sender requests) {
            return new Wire(new BufferedReader(new InputStreamReader(replies, ISO_8859_1)), requests);
        }

        Pmi1Line ask(String request, String reply) throws IOException {
            requests.send(("cmd=" + request + "\n").getBytes(ISO_8859_1));
            return expect(reply);
        }

        Pmi1Line require(String request, String reply) throws IOException {
            Pmi1Line answer = ask(request, reply);
            if (isRefusal(answer)) {
                throw new IOException("the launcher refused PMI-1's " + request.split(" ", 2)[0] + ": " + why(answer));
            }
            return answer;
        }

        Pmi1Line expect(String reply) throws IOException {
            String text = replies.readLine();
            if (text == null) {
                throw new IOException("the launcher closed the PMI-1 connection in place of sending " + reply);
            }
            Pmi1Line line = new Pmi1Line(text);
            if (!line.get("cmd").equals(reply)) {
                throw new IOException(String.format("the launcher sent '%.60s' in place of PMI-1's %s", text, reply));
            }
            return line;
        }
    }

    private final Wire wire;
    private final int rank;
    private final int size;
    private final String store;
    private final int pieceLength;

    private Pmi1Client(Wire wire, int rank, int size, String store, int pieceLength) {
        this.wire = wire;
        this.rank = rank;
        this.size = size;
        this.store = store;
        this.pieceLength = pieceLength;
    }

    public static boolean isOffered(Map<String, String> environment) {
        return environment.containsKey("PMI_FD") || environment.containsKey("PMI_PORT");
    }

    public static FenceClient open(Map<String, String> environment) throws IOException {
        if (environment.containsKey("PMI_FD")) {
            Descriptor server = Descriptor.inherited(variable(environment, "PMI_FD"));
            Wire wire = Wire.of(server.asStream(), bytes -> server.write(bytes));
            return start(wire, variable(environment, "PMI_RANK"), variable(environment, "PMI_SIZE"));
        }
        Socket server = dial(environment.getOrDefault("PMI_PORT", ""));
        Wire wire = Wire.of(
                server.getInputStream(), bytes -> server.getOutputStream().write(bytes));
        var unused = wire.require("initack pmiid=" + variable(environment, "PMI_ID"), "initack");
        int size = number("size", wire.expect("set").get("size"));
        int rank = number("rank", wire.expect("set").get("rank"));
        var unusedDebugLevel = wire.expect("set");
        return start(wire, rank, size);
    }

    private static Socket dial(String hostAndPort) throws IOException {
        int colon = hostAndPort.lastIndexOf(':');
        int port = number("the port in PMI_PORT", hostAndPort.substring(colon + 1));
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.connect(new InetSocketAddress(hostAndPort.substring(0, Math.max(0, colon)), port));
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException("cannot connect to PMI_PORT " + hostAndPort + ": " + e.getMessage(), e);
        }
        socket.setTcpNoDelay(true);
        return socket;
    }

    private static FenceClient start(Wire wire, int rank, int size) throws IOException {
        var unused = wire.require("init pmi_version=1 pmi_subversion=1", "response_to_init");
        // The limit counts C's closing zero.
        int longest = number("vallen_max", wire.require("get_maxes", "maxes").get("vallen_max")) - 1;
        String store = wire.require("get_my_kvsname", "my_kvsname").get("kvsname");
        int room = LONGEST_LINE - "cmd=put kvsname= key= value=".length() - store.length() - LONGEST_KEY;
        return new Pmi1Client(wire, rank, size, store, Math.max(1, Math.min(longest, room)));
    }

    private static int variable(Map<String, String> environment, String name) throws IOException {
        return number(name, environment.getOrDefault(name, ""));
    }

    private static int number(String name, String text) throws IOException {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw new IOException("the launcher gave '" + text + "' for " + name + ", in place of a number", e);
        }
    }

    /** A server may leave the code out if all is well. */
    private static boolean isRefusal(Pmi1Line reply) {
        return !reply.get("rc").isEmpty() && !reply.get("rc").equals("0");
    }

    private static String why(Pmi1Line refusal) {
        return ("rc=" + refusal.get("rc") + " " + refusal.get("msg")).strip();
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public String protocol() {
        return "PMI-1";
    }

    @Override
    public boolean hasFenceOptions() {
        return false;
    }

    @Override
    public void put(String key, String value) throws IOException {
        for (int at = 0; at < value.length(); at += pieceLength) {
            String piece = value.substring(at, Math.min(value.length(), at + pieceLength));
            var unused = wire.require("put " + place(rank, key, at) + " value=" + piece, "put_result");
        }
    }

    @Override
    public Optional<String> fence(Ranks members, boolean collect, int timeoutSeconds) throws IOException {
        Pmi1Line reply = wire.ask("barrier_in", "barrier_out");
        return isRefusal(reply) ? Optional.of(why(reply)) : Optional.empty();
    }

    @Override
    public Optional<String> get(int owner, String key, int length) throws IOException {
        StringBuilder value = new StringBuilder();
        for (int at = 0; at < length; at += pieceLength) {
            Pmi1Line reply = wire.ask("get " + place(owner, key, at), "get_result");
            if (isRefusal(reply)) {
                return at == 0 ? Optional.empty() : Optional.of(value.toString());
            }
            // Our values have no spaces, and some servers put further fields after the value.
            value.append(reply.get("value").split(" ", 2)[0]);
        }
        return Optional.of(value.toString());
    }

    /** All ranks share one space of keys, and a long value takes many. */
    private String place(int owner, String key, int offset) {
        return "kvsname=" + store + " key=" + key + "-" + owner + "-" + offset;
    }

    @Override
    public void finish() throws IOException {
        var unused = wire.require("finalize", "finalize_ack");
    }
}
