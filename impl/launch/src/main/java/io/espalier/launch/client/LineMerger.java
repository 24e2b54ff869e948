package io.espalier.launch.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Merges several writers' text into one stream, in which no line is two writers'. */
final class LineMerger {
    private static final long NOBODY = Long.MIN_VALUE;

    /** Whose line is unfinished. */
    private long open = NOBODY;

    /** Whether that line ends in a carriage return. */
    private boolean returned;

    /** Returns the bytes to write, with the tag before each line. */
    byte[] add(long writer, String tag, byte[] bytes) {
        ByteArrayOutputStream merged = new ByteArrayOutputStream(bytes.length + 64);
        if (open != NOBODY && open != writer) {
            merged.write('\n');
            open = NOBODY;
        }
        byte[] prefix = tag.getBytes(UTF_8);
        for (int start = 0; start < bytes.length; ) {
            int end = tag.isEmpty() ? bytes.length : start + 1;
            while (end < bytes.length && bytes[end - 1] != '\n' && bytes[end - 1] != '\r') {
                end++;
            }
            // What follows a carriage return is written over the tag.
            if (open == NOBODY || (returned && bytes[start] != '\n')) {
                merged.writeBytes(prefix);
            }
            merged.write(bytes, start, end - start);
            open = bytes[end - 1] == '\n' ? NOBODY : writer;
            returned = bytes[end - 1] == '\r';
            start = end;
        }
        return merged.toByteArray();
    }
}
