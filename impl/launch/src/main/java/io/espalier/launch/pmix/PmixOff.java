package io.espalier.launch.pmix;

import io.espalier.launch.pmi.OwnUserListener;
import io.espalier.launch.pmi.RankServices;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps Open MPI's ranks from running as jobs of one rank each when PMIx is not served, which is what they do if they
 * find no server. They are given one that lets them in and then hangs up, so that {@code MPI_Init} fails.
 */
public final class PmixOff {
    /** Each version of libpmix reads its own variable, or an older one. */
    private static final List<String> URI_SUFFIXES = List.of("2", "21", "3", "4", "41");

    private PmixOff() {}

    /** The user is told why only if some rank asks for PMIx. */
    public static OwnUserListener listen(String why, RankServices daemon) throws IOException {
        return OwnUserListener.start("pmix-off", client -> turnAway(client, why, daemon));
    }

    /** Returns the variables that lead every rank to that listener. */
    public static Map<String, String> variables(int port) {
        Map<String, String> variables = new HashMap<>(OpenMpi.ONLY_PMIX);
        variables.put("PMIX_NAMESPACE", "espalier");
        // If it cannot even reach the port, Open MPI 5 runs rank 0 alone, and fails in any other.
        variables.put("PMIX_RANK", "1");
        variables.put("PMIX_GDS_MODULE", "hash");
        for (String suffix : URI_SUFFIXES) {
            variables.put("PMIX_SERVER_URI" + suffix, ClientConnection.uri("espalier-daemon.0", port));
        }
        return variables;
    }

    private static void turnAway(SocketChannel client, String why, RankServices daemon) throws IOException {
        var unusedGreeting = ClientConnection.greeting(client);
        daemon.note("the program needs PMIx, which is off: " + why);
        // Success, and the client's number. A refusal here would count as having found no server.
        client.write(ByteBuffer.allocate(2 * Integer.BYTES));
        // It asks for the job's description, and fails for want of an answer.
        var unusedRequest = ClientConnection.header(client);
    }
}
