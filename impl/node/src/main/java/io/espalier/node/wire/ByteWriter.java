package io.espalier.node.wire;

import java.util.Arrays;

/** Big-endian numbers in an array that grows. A ByteBuffer does not grow, and takes eight calls for each number. */
final class ByteWriter {
    private static final int USUAL_BYTES = 96;

    private byte[] bytes = new byte[USUAL_BYTES];
    private int size;

    byte[] array() {
        return bytes;
    }

    int size() {
        return size;
    }

    ByteWriter clear() {
        size = 0;
        return this;
    }

    ByteWriter writeBoolean(boolean value) {
        return write(value ? 1 : 0, 1);
    }

    ByteWriter writeByte(int value) {
        return write(value, 1);
    }

    ByteWriter writeShort(int value) {
        return write(value, Short.BYTES);
    }

    ByteWriter writeInt(int value) {
        return write(value, Integer.BYTES);
    }

    ByteWriter writeLong(long value) {
        return write(value, Long.BYTES);
    }

    ByteWriter writeBytes(byte[] values) {
        for (byte value : values) {
            write(value, 1);
        }
        return this;
    }

    /** Replaces the first four bytes. */
    void setFirstInt(int value) {
        int end = size;
        clear().writeInt(value).size = end;
    }

    private ByteWriter write(long value, int count) {
        if (size + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * bytes.length);
        }
        for (int shift = Byte.SIZE * (count - 1); shift >= 0; shift -= Byte.SIZE) {
            bytes[size++] = (byte) (value >>> shift);
        }
        return this;
    }
}
