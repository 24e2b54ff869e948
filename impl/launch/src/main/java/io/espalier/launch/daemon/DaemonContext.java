package io.espalier.launch.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.launch.control.DaemonConfig.Target;
import io.espalier.launch.control.Records;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;

/**
 * What the daemon knows before any job comes.
 *
 * @param address this host's, on the way to the launcher
 */
public record DaemonContext(Target daemon, boolean srun, boolean standing, ByteBuffer secret, String address) {
    /** Returns the start of each world's name in PMI, which no other tree has. Open MPI 5 reads a number after the sign. */
    String namePrefix() {
        return "espalier-" + derived("name").substring(0, 16) + "@";
    }

    Map<String, String> forJavaRanks(int world) {
        return Map.of("ESPALIER_SECRET", derived("ranks " + world), "ESPALIER_ADDRESS", address);
    }

    /** Returns what all daemons can work out, and from which the secret cannot be. */
    private String derived(String purpose) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(purpose.getBytes(UTF_8));
            return HexFormat.of().formatHex(digest.digest(Records.toArray(secret)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
