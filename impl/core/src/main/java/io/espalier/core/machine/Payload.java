package io.espalier.core.machine;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Immutable bytes of a user's, which the protocols carry and never read. */
public final class Payload {
    public static final Payload EMPTY = new Payload(new byte[0]);

    private static final int ID_BYTES = 8;

    private final byte[] bytes;

    /** Kept, because a trace names a result again each time a waiting node asks for it. A race only repeats the work. */
    private @Nullable String id;

    private Payload(byte[] bytes) {
        this.bytes = bytes;
    }

    public static Payload copyOf(byte[] bytes) {
        return wrap(bytes.clone());
    }

    /** The caller gives the array up. */
    public static Payload wrap(byte[] bytes) {
        return bytes.length == 0 ? EMPTY : new Payload(bytes);
    }

    public int size() {
        return bytes.length;
    }

    public ByteBuffer view() {
        return ByteBuffer.wrap(bytes).asReadOnlyBuffer();
    }

    public byte[] toArray() {
        return bytes.clone();
    }

    /** Returns what stands for the content in traces: a short one itself, a longer one the start of its SHA-256. */
    public String id() {
        String known = id;
        if (known == null) {
            known = findId();
            id = known;
        }
        return known;
    }

    private String findId() {
        try {
            return bytes.length <= ID_BYTES
                    ? HexFormat.of().formatHex(bytes)
                    : HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes), 0, ID_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    @Override
    @SuppressWarnings("lock:instanceof.pattern.unsafe") // Immutable, so no lock guards it.
    public boolean equals(@GuardSatisfied Payload this, @GuardSatisfied @Nullable Object other) {
        return other instanceof Payload payload && Arrays.equals(bytes, payload.bytes);
    }

    @Override
    public int hashCode(@GuardSatisfied Payload this) {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString(@GuardSatisfied Payload this) {
        return bytes.length + " bytes";
    }
}
