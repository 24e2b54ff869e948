package io.espalier.launch.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.espalier.launch.os.Background;
import io.espalier.launch.os.ThisProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Serves PMI-1 to one host's ranks on a loopback port. Unlike an inherited descriptor, a port survives wrappers that
 * close what they do not know. A client must be this user's, and bring an id that is not in use.
 */
public final class Pmi1Server {
    private static final int BACKLOG = 4096;

    private final ServerSocket server;
    private final Pmi1Session.Job job;
    private final Map<String, Integer> ranksById = new ConcurrentHashMap<>();
    private final SecureRandom random = new SecureRandom();

    private Pmi1Server(ServerSocket server, Pmi1Session.Job job) {
        this.server = server;
        this.job = job;
    }

    public static Pmi1Server start(JobLayout layout, RankServices daemon) throws IOException {
        Pmi1Server started = new Pmi1Server(
                new ServerSocket(0, BACKLOG, InetAddress.getByAddress(new byte[] {127, 0, 0, 1})),
                Pmi1Session.Job.of(layout.name(), layout.map(), daemon));
        Background.start("pmi", () -> started.accept());
        return started;
    }

    /** Returns the variables by which this rank gets in. */
    public Map<String, String> admit(int rank) {
        String id;
        do {
            id = "" + (1 + random.nextInt(Integer.MAX_VALUE));
        } while (ranksById.putIfAbsent(id, rank) != null);
        // MPICH 5 would prefer the PMIx that is offered too, which it may have been built without.
        return Map.of("PMI_PORT", "127.0.0.1:" + server.getLocalPort(), "PMI_ID", id, "MPIR_CVAR_PMI_VERSION", "1");
    }

    private void accept() throws IOException {
        while (true) {
            Socket client = server.accept();
            if (SocketOwner.is(ThisProcess.user(), client)) {
                Background.start("pmi-client", () -> serve(client));
            } else {
                client.close();
            }
        }
    }

    private void serve(Socket client) {
        try (client) {
            client.setTcpNoDelay(true);
            BufferedReader lines = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
            String id = new Request(Objects.requireNonNullElse(lines.readLine(), "")).get("pmiid");
            Integer rank = ranksById.remove(id);
            if (rank != null) {
                Pmi1Session session =
                        new Pmi1Session(rank, job, reply -> write(client, reply), () -> ranksById.put(id, rank));
                session.greet();
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    session.serve(line);
                }
            }
        } catch (IOException rankIsGone) {
            // Its exit is reported.
        }
    }

    private static void write(Socket client, String reply) {
        try {
            client.getOutputStream().write(reply.getBytes(ISO_8859_1));
        } catch (IOException rankIsGone) {
            // Its exit is reported.
        }
    }
}
