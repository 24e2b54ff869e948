package io.espalier.core.machine;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** How a reduction combines its members' arrays. Each holds big-endian numbers of eight bytes. */
public enum Operation {
    LONG_SUM,
    LONG_MIN,
    LONG_MAX,
    DOUBLE_SUM,
    DOUBLE_MIN,
    DOUBLE_MAX;

    /** So many numbers of each array are combined at a time, so that they stay in the cache. */
    private static final int CHUNK = 2048;

    /** Returns its name in the spec, such as {@code long sum}. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    public static Optional<Operation> withId(String id) {
        for (Operation operation : values()) {
            if (operation.id().equals(id)) {
                return Optional.of(operation);
            }
        }
        return Optional.empty();
    }

    public boolean isOfDoubles() {
        return compareTo(DOUBLE_SUM) >= 0;
    }

    /** Combines arrays of one length from left to right. */
    public Payload combine(List<Payload> arrays) {
        if (arrays.size() == 1) {
            return arrays.get(0);
        }
        byte[] bytes = new byte[arrays.get(0).size()];
        LongBuffer result = ByteBuffer.wrap(bytes).asLongBuffer();
        long[] left = new long[Math.min(CHUNK, result.remaining())];
        long[] right = new long[left.length];
        while (result.hasRemaining()) {
            int count = Math.min(CHUNK, result.remaining());
            arrays.get(0).view().asLongBuffer().get(result.position(), left, 0, count);
            for (Payload array : arrays.subList(1, arrays.size())) {
                array.view().asLongBuffer().get(result.position(), right, 0, count);
                for (int index = 0; index < count; index++) {
                    left[index] = apply(left[index], right[index]);
                }
            }
            result.put(left, 0, count);
        }
        return Payload.wrap(bytes).reducedBy(this);
    }

    /** Doubles are given by their bits. Every NaN comes out the same, whichever the processor would pick. */
    private long apply(long left, long right) {
        double a = Double.longBitsToDouble(left);
        double b = Double.longBitsToDouble(right);
        return switch (this) {
            case LONG_SUM -> left + right;
            case LONG_MIN -> Math.min(left, right);
            case LONG_MAX -> Math.max(left, right);
            case DOUBLE_SUM -> Double.doubleToLongBits(a + b);
            case DOUBLE_MIN -> Double.doubleToLongBits(Math.min(a, b));
            case DOUBLE_MAX -> Double.doubleToLongBits(Math.max(a, b));
        };
    }
}
