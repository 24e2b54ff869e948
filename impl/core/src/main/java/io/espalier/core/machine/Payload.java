package io.espalier.core.machine;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Immutable bytes of a user's, which the protocols carry and never read unless they are a reduction's. */
public final class Payload {
    public static final Payload EMPTY = new Payload(new byte[0], 0, 0, null);

    private static final int ID_BYTES = 8;

    private final byte[] bytes;
    private final int offset;
    private final int size;
    private final @Nullable Operation operation;

    /** Kept, because a trace names a result again each time a waiting node asks for it. A race only repeats the work. */
    private @Nullable String id;

    private Payload(byte[] bytes, int offset, int size, @Nullable Operation operation) {
        this.operation = operation;
        this.bytes = bytes;
        this.offset = offset;
        this.size = size;
    }

    public static Payload copyOf(byte[] bytes) {
        return bytes.length == 0 ? EMPTY : new Payload(bytes.clone(), 0, bytes.length, null);
    }

    /** The caller gives the array up. */
    public static Payload wrap(byte[] bytes) {
        return wrap(bytes, 0, bytes.length);
    }

    /** Returns a part of an array that the caller gives up, and that other payloads may share. */
    public static Payload wrap(byte[] bytes, int offset, int size) {
        Objects.checkFromIndexSize(offset, size, bytes.length);
        return size == 0 ? EMPTY : new Payload(bytes, offset, size, null);
    }

    /** Returns a copy of the values as the payload of a reduction. */
    public static Payload of(long[] values, Operation operation) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * values.length);
        bytes.asLongBuffer().put(values);
        return wrap(bytes.array()).reducedBy(operation);
    }

    public static Payload of(double[] values, Operation operation) {
        ByteBuffer bytes = ByteBuffer.allocate(Double.BYTES * values.length);
        bytes.asDoubleBuffer().put(values);
        return wrap(bytes.array()).reducedBy(operation);
    }

    /** Returns the same bytes as the array of a reduction. */
    public Payload reducedBy(Operation combining) {
        if (size % Long.BYTES != 0) {
            throw new IllegalArgumentException(size + " bytes are no array of numbers");
        }
        return new Payload(bytes, offset, size, combining);
    }

    /** Returns null unless this is the array of a reduction. */
    public @Nullable Operation operation() {
        return operation;
    }

    public long[] toLongs() {
        long[] values = new long[size / Long.BYTES];
        view().asLongBuffer().get(values);
        return values;
    }

    public double[] toDoubles() {
        double[] values = new double[size / Double.BYTES];
        view().asDoubleBuffer().get(values);
        return values;
    }

    public int size() {
        return size;
    }

    public ByteBuffer view() {
        return ByteBuffer.wrap(bytes, offset, size).slice().asReadOnlyBuffer();
    }

    /** Copies as many of the bytes from this index on as fit, and returns how many that is. */
    public int copyTo(ByteBuffer out, int from) {
        int count = Math.min(out.remaining(), size - from);
        out.put(bytes, offset + from, count);
        return count;
    }

    public byte[] toArray() {
        return Arrays.copyOfRange(bytes, offset, offset + size);
    }

    /**
     * Returns what stands for the content in traces: a short one itself, a longer one the start of its SHA-256, and a
     * reduction's its operation.
     */
    public String id() {
        String known = id;
        if (known == null) {
            known = operation == null ? findId() : operation.id();
            id = known;
        }
        return known;
    }

    private String findId() {
        try {
            if (size <= ID_BYTES) {
                return HexFormat.of().formatHex(bytes, offset, offset + size);
            }
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(bytes, offset, size);
            return HexFormat.of().formatHex(digest.digest(), 0, ID_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    @Override
    @SuppressWarnings("lock:instanceof.pattern.unsafe") // Immutable, so no lock guards it.
    public boolean equals(@GuardSatisfied Payload this, @GuardSatisfied @Nullable Object other) {
        return other instanceof Payload payload
                && operation == payload.operation
                && Arrays.equals(
                        bytes, offset, offset + size, payload.bytes, payload.offset, payload.offset + payload.size);
    }

    @Override
    public int hashCode(@GuardSatisfied Payload this) {
        int hash = 1;
        for (int at = offset; at < offset + size; at++) {
            hash = 31 * hash + bytes[at];
        }
        return hash;
    }

    @Override
    public String toString(@GuardSatisfied Payload this) {
        return size + " bytes";
    }
}
