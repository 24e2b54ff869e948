package io.espalier.launch.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Serves PMI-1 to one host's ranks of a world, on a loopback port. Unlike an inherited descriptor, a port survives wrappers that
 * close what they do not know. A client must be this user's, and bring an id that no other process is using.
 */
public final class Pmi1Server {
    private final OwnUserListener listener;
    private final boolean spawned;
    private final Admissions admissions;
    private final SecureRandom random = new SecureRandom();

    /** @param portsByRank from where each rank that has joined, and not yet finalized, is connected */
    private record Admissions(Map<String, Integer> ranksById, Map<Integer, Integer> portsByRank) {
        /** MPICH 5 connects anew for a second session, and leaves its first connection open. */
        boolean enter(int rank, Socket client) throws IOException {
            Integer earlier = portsByRank.putIfAbsent(rank, client.getPort());
            return earlier == null || SocketOwner.areOfOneProcess(earlier, client.getPort(), client.getLocalPort());
        }
    }

    private Pmi1Server(OwnUserListener listener, boolean spawned, Admissions admissions) {
        this.listener = listener;
        this.spawned = spawned;
        this.admissions = admissions;
    }

    public static Pmi1Server start(JobLayout layout, RankServices daemon) throws IOException {
        Pmi1Session.Job job = Pmi1Session.Job.of(layout, daemon);
        Admissions admissions = new Admissions(new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
        return new Pmi1Server(
                OwnUserListener.start("pmi", client -> serve(client.socket(), job, admissions)),
                layout.parent().exists(),
                admissions);
    }

    /** Returns the variables by which this rank gets in. */
    public Map<String, String> admit(int rank) {
        String id;
        do {
            id = "" + (1 + random.nextInt(Integer.MAX_VALUE));
        } while (admissions.ranksById().putIfAbsent(id, rank) != null);
        // MPICH 5 would prefer the PMIx that is offered too, which it may have been built without.
        return Map.of(
                "PMI_PORT",
                "127.0.0.1:" + listener.port(),
                "PMI_ID",
                id,
                "PMI_SPAWNED",
                spawned ? "1" : "0",
                "MPIR_CVAR_PMI_VERSION",
                "1");
    }

    public void close() throws IOException {
        listener.close();
    }

    private static void serve(Socket client, Pmi1Session.Job job, Admissions admissions) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
        String id = new Pmi1Line(Objects.requireNonNullElse(lines.readLine(), "")).get("pmiid");
        Integer rank = admissions.ranksById().get(id);
        if (rank != null && admissions.enter(rank, client)) {
            Pmi1Session session = new Pmi1Session(
                    rank,
                    job,
                    reply -> write(client, reply),
                    () -> admissions.portsByRank().remove(rank));
            session.greet();
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                session.serve(line);
            }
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
