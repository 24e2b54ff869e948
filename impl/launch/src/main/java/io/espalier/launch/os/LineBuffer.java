package io.espalier.launch.os;

import java.io.ByteArrayOutputStream;

/** Cuts a stream after its line ends. A carriage return is one, as a progress bar has no other. */
public final class LineBuffer {
    static final int LONGEST_LINE = 1 << 20;

    private final ByteArrayOutputStream unfinished = new ByteArrayOutputStream();

    /** Returns the lines that these bytes finish, or a piece of one that is too long to hold. It may be empty. */
    public byte[] add(byte[] bytes, int length) {
        int end = length;
        while (end > 0 && bytes[end - 1] != '\n' && bytes[end - 1] != '\r') {
            end--;
        }
        unfinished.write(bytes, 0, end);
        byte[] lines = end > 0 ? rest() : new byte[0];
        unfinished.write(bytes, end, length - end);
        return end == 0 && unfinished.size() > LONGEST_LINE ? rest() : lines;
    }

    public byte[] rest() {
        byte[] rest = unfinished.toByteArray();
        unfinished.reset();
        return rest;
    }
}
