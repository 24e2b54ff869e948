package io.espalier.core.codec;

import io.espalier.core.MapException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads what {@link Encoder} writes. Anything else is a {@link MapException}. */
public final class Decoder {
    private final ByteBuffer in;

    public Decoder(ByteBuffer in) {
        this.in = in;
    }

    /** Checks the checksum first, so that damaged bytes never have memory allocated on their word. */
    public static Decoder document(char kind, String what, byte[] bytes) {
        int length = bytes.length - Integer.BYTES;
        require(length >= 2, "the " + what + " is cut short");
        Decoder decoder = new Decoder(ByteBuffer.wrap(bytes, 0, length));
        require(decoder.number() == kind, "these bytes are not a " + what);
        long version = decoder.number();
        require(version == Encoder.VERSION, "this release cannot read a " + what + " of version " + version);
        require(
                ByteBuffer.wrap(bytes).getInt(length) == Encoder.checksum(bytes, length),
                "the " + what + " is cut short or damaged");
        return decoder;
    }

    public long number() {
        long number = 0;
        for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
            require(in.hasRemaining(), "cut short");
            int next = in.get();
            number |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return number;
            }
        }
        throw new MapException(MapException.MALFORMED, "a number is too long");
    }

    public int upTo(int most) {
        long number = number();
        require(number <= most, "a number is out of range");
        return (int) number;
    }

    /** Reads the count of things that take at least a byte each. */
    public int count() {
        long count = number();
        require(count <= in.remaining(), "cut short");
        return (int) count;
    }

    public String text() {
        char[] text = new char[count()];
        for (int i = 0; i < text.length; i++) {
            text[i] = (char) upTo(Character.MAX_VALUE);
        }
        return new String(text);
    }

    public List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (int left = count(); left > 0; left--) {
            texts.add(text());
        }
        return texts;
    }

    public byte[] block() {
        byte[] block = new byte[count()];
        in.get(block);
        return block;
    }

    /** Reads {@code length} numbers, each of them from {@code least} to {@code most}. */
    public int[] column(int length, int least, int most) {
        int[] values = column(length, 0);
        require(Arrays.stream(values).allMatch(value -> value >= least && value <= most), "a number is out of range");
        return values;
    }

    private int[] column(int length, int depth) {
        int runs = upTo(depth == Encoder.DEEPEST ? 0 : (length + 1) / 2);
        if (runs == 0) {
            return plain(length);
        }
        int[] starts = column(runs, depth + 1);
        int[] steps = column(runs, depth + 1);
        int[] counts = column(runs, depth + 1);
        require(
                Arrays.stream(counts).allMatch(count -> count > 0)
                        && Arrays.stream(counts).asLongStream().sum() == length,
                "runs do not fill their column");
        int[] values = new int[length];
        for (int run = 0, at = 0; run < runs; run++) {
            for (int i = 0; i < counts[run]; i++) {
                values[at++] = starts[run] + i * steps[run];
            }
        }
        return values;
    }

    private int[] plain(int length) {
        require(length <= in.remaining(), "cut short");
        int[] values = new int[length];
        for (int i = 0; i < length; i++) {
            long zigzag = number();
            require(zigzag >>> Integer.SIZE == 0, "a number is out of range");
            values[i] = (int) ((zigzag >>> 1) ^ -(zigzag & 1));
        }
        return values;
    }

    public void end() {
        require(!in.hasRemaining(), "there are bytes after the end");
    }

    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new MapException(MapException.MALFORMED, otherwise);
        }
    }
}
