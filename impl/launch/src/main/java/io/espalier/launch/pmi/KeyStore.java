package io.espalier.launch.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.espalier.launch.os.ThisProcess;
import io.espalier.node.Gathered;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The keys of the job that have passed a barrier. A rank brings its own as lines of key, space and value. */
final class KeyStore {
    private final Map<String, String> values = new HashMap<>();

    /** Read at the next get, to keep the work out of the barrier. */
    private final List<byte[]> unread = new ArrayList<>();

    private long round;

    /** The entries, of the form {@code KEY=VALUE}, are there from the start. */
    KeyStore(List<String> entries) {
        values.putAll(ThisProcess.variables(entries));
    }

    static String entry(String key, String value) {
        return key + ' ' + value + '\n';
    }

    /** Each local rank hands over the same result. */
    synchronized void add(Gathered result) {
        if (result.round() > round) {
            round = result.round();
            for (int rank = 0; rank < result.size(); rank++) {
                if (result.view(rank).hasRemaining()) {
                    unread.add(result.get(rank));
                }
            }
        }
    }

    synchronized Optional<String> get(String key) {
        for (int index = 0; index < unread.size(); index++) {
            // Dropped as they are read, or the keys would be held twice.
            String entries = new String(unread.set(index, new byte[0]), ISO_8859_1);
            for (String entry : entries.split("\n", 0)) {
                int space = entry.indexOf(' ');
                values.put(entry.substring(0, space), entry.substring(space + 1));
            }
        }
        unread.clear();
        return Optional.ofNullable(values.get(key));
    }
}
