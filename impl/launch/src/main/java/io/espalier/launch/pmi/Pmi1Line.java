package io.espalier.launch.pmi;

import java.util.HashMap;
import java.util.Map;

/** One line of PMI-1, in either direction, such as {@code cmd=put kvsname=a key=b value=c}. */
final class Pmi1Line {
    private final Map<String, String> fields = new HashMap<>();

    Pmi1Line(String line) {
        int start = 0;
        for (int equals = line.indexOf('='); equals >= 0; equals = line.indexOf('=', start)) {
            String name = line.substring(start, equals).strip();
            // These two come last, and may hold spaces and equals signs.
            int space = name.equals("value") || name.equals("message") ? -1 : line.indexOf(' ', equals);
            start = space < 0 ? line.length() : space;
            fields.put(name, line.substring(equals + 1, start));
        }
    }

    /** Returns the field, which is empty if it is missing. */
    String get(String name) {
        return fields.getOrDefault(name, "");
    }
}
