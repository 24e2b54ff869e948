package io.espalier.node;

import io.espalier.core.fence.Data;
import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Payload;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** The result of a completed round: what each member brought to it, in group order. Immutable. */
public final class Gathered {
    private final long round;
    private final int size;
    private final Data data;

    Gathered(long round, int size, Data data) {
        this.round = round;
        this.size = size;
        this.data = data;
    }

    /** Returns the round's number. The first is 1. */
    public long round() {
        return round;
    }

    /** Returns the number of members. */
    public int size() {
        return size;
    }

    /**
     * Returns a copy of the member's payload. It is empty if the member called {@code barrier} or {@code allreduce}.
     *
     * @throws IndexOutOfBoundsException if there is no such member
     */
    public byte[] get(int member) {
        return data.get(Objects.checkIndex(member, size)).toArray();
    }

    /**
     * Returns the member's payload as a read-only buffer, without copying it.
     *
     * @throws IndexOutOfBoundsException if there is no such member
     */
    public ByteBuffer view(int member) {
        return data.get(Objects.checkIndex(member, size)).view();
    }

    /**
     * Returns a copy of the result of a reduction of longs, for one who has {@linkplain Node#outcome asked again}.
     *
     * @throws IllegalStateException if the round was of another kind
     */
    public long[] reducedLongs() {
        return reduced(false).toLongs();
    }

    /**
     * Returns a copy of the result of a reduction of doubles, for one who has {@linkplain Node#outcome asked again}.
     *
     * @throws IllegalStateException if the round was of another kind
     */
    public double[] reducedDoubles() {
        return reduced(true).toDoubles();
    }

    private Payload reduced(boolean ofDoubles) {
        Payload array =
                data.arrays().isEmpty() ? Payload.EMPTY : data.arrays().get(0).payload();
        Operation operation = array.operation();
        if (operation == null || operation.isOfDoubles() != ofDoubles) {
            throw new IllegalStateException(
                    "round " + round + " was no reduction of " + (ofDoubles ? "doubles" : "longs"));
        }
        return array;
    }

    @Override
    @SuppressWarnings("lock") // Immutable, so no lock guards it.
    public String toString(@GuardSatisfied Gathered this) {
        return "round " + round + ": size " + size + ", " + data.bytes() + " bytes";
    }
}
