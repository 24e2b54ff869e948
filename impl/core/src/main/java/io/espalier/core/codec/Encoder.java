package io.espalier.core.codec;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;

/** Writes the values of docs/maps.md. {@link Decoder} reads them. */
public final class Encoder {
    static final int VERSION = 1;

    /** How deep columns nest. The bound is what keeps the time linear. */
    static final int DEEPEST = 4;

    private byte[] bytes = new byte[64];
    private int length;

    public Encoder() {}

    /** Starts a document that {@link #seal} ends. The kind is one letter. */
    public static Encoder document(char kind) {
        return new Encoder().number(kind).number(VERSION);
    }

    /** Writes a number that is not negative, seven bits to a byte. */
    public Encoder number(long number) {
        reserve(10);
        long rest = number;
        for (; rest >= 0x80; rest >>>= 7) {
            bytes[length++] = (byte) (rest | 0x80);
        }
        bytes[length++] = (byte) rest;
        return this;
    }

    /** Writes UTF-16 units and not UTF-8, so that any string at all comes back as it was. */
    public Encoder text(String text) {
        number(text.length());
        text.chars().forEach(this::number);
        return this;
    }

    public Encoder texts(List<String> texts) {
        number(texts.size());
        texts.forEach(this::text);
        return this;
    }

    public Encoder block(byte[] block) {
        return number(block.length).append(block, block.length);
    }

    /** Writes numbers whose count the reader knows. Regular ones take a few bytes, however many they are. */
    public Encoder column(int[] values) {
        Encoder column = column(values, 0);
        return append(column.bytes, column.length);
    }

    private static Encoder column(int[] values, int depth) {
        Encoder plain = new Encoder().number(0);
        for (int value : values) {
            plain.number(Integer.toUnsignedLong((value << 1) ^ (value >> 31)));
        }
        if (depth == DEEPEST || values.length <= 6) {
            return plain;
        }
        int[][] runs = runs(values);
        Encoder nested = new Encoder().number(runs[0].length);
        for (int[] part : runs) {
            Encoder column = column(part, depth + 1);
            nested.append(column.bytes, column.length);
        }
        return nested.length < plain.length ? nested : plain;
    }

    /** Cuts the values into arithmetic runs, and returns the runs' starts, steps and counts. */
    private static int[][] runs(int[] values) {
        int[][] runs = new int[3][(values.length + 1) / 2];
        int count = 0;
        for (int first = 0, end; first < values.length; first = end, count++) {
            int step = first + 1 < values.length ? values[first + 1] - values[first] : 0;
            end = first + 1;
            while (end < values.length && values[end] - values[end - 1] == step) {
                end++;
            }
            runs[0][count] = values[first];
            runs[1][count] = step;
            runs[2][count] = end - first;
        }
        return new int[][] {Arrays.copyOf(runs[0], count), Arrays.copyOf(runs[1], count), Arrays.copyOf(runs[2], count)
        };
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, length);
    }

    /** Returns the document with its checksum. */
    public byte[] seal() {
        return ByteBuffer.allocate(length + Integer.BYTES)
                .put(bytes, 0, length)
                .putInt(checksum(bytes, length))
                .array();
    }

    static int checksum(byte[] bytes, int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    private Encoder append(byte[] more, int count) {
        reserve(count);
        System.arraycopy(more, 0, bytes, length, count);
        length += count;
        return this;
    }

    private void reserve(int count) {
        if (bytes.length - length < count) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + count));
        }
    }
}
