package io.espalier.launch.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.espalier.launch.control.Records;
import io.espalier.launch.os.ThisProcess;
import io.espalier.node.Gathered;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;

/** The keys of the job that have passed a barrier. A rank brings its own as lines of key, space and value. */
public final class KeyStore {
    /** What a rank's entries start with. Ranks that use PMIx enter the same fence, and neither can read the other's data. */
    static final String MARK = "pmi-1\n";

    private final Map<String, String> values = new HashMap<>();

    /** Read at the next get, to keep the work out of the barrier. */
    private final Queue<ByteBuffer> unread = new ArrayDeque<>();

    private long round;

    /** The entries, of the form {@code KEY=VALUE}, are there from the start. */
    KeyStore(List<String> entries) {
        values.putAll(ThisProcess.variables(entries));
    }

    /** Returns whether a member has brought this by PMI-1. */
    public static boolean isMarked(ByteBuffer data) {
        for (int index = 0; index < MARK.length(); index++) {
            if (index >= data.remaining() || data.get(data.position() + index) != MARK.charAt(index)) {
                return false;
            }
        }
        return true;
    }

    static String entry(String key, String value) {
        return key + ' ' + value + '\n';
    }

    /** Each local rank hands over the same result. Returns whether all of it is PMI-1's. */
    synchronized boolean add(Gathered result) {
        if (result.round() > round) {
            round = result.round();
            for (int rank = 0; rank < result.size(); rank++) {
                ByteBuffer entries = result.view(rank);
                if (isMarked(entries)) {
                    unread.add(entries);
                } else if (entries.hasRemaining()) {
                    return false;
                }
            }
        }
        return true;
    }

    synchronized Optional<String> get(String key) {
        // Dropped as they are read, or the keys would be held twice.
        for (ByteBuffer next = unread.poll(); next != null; next = unread.poll()) {
            String entries = new String(Records.toArray(next), ISO_8859_1);
            for (int start = MARK.length(); start < entries.length(); ) {
                int space = entries.indexOf(' ', start);
                int end = entries.indexOf('\n', space);
                values.put(entries.substring(start, space), entries.substring(space + 1, end));
                start = end + 1;
            }
        }
        return Optional.ofNullable(values.get(key));
    }
}
