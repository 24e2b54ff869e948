package io.espalier.node.wire;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Keeps the bytes that it is given. */
class Sink implements Consumer<ByteBuffer> {
    private final ByteArrayOutputStream all = new ByteArrayOutputStream();

    @Override
    public void accept(ByteBuffer bytes) {
        byte[] copy = new byte[bytes.remaining()];
        bytes.get(copy);
        all.writeBytes(copy);
    }

    /** Returns those since the last call. */
    byte[] drain() {
        byte[] bytes = all.toByteArray();
        all.reset();
        return bytes;
    }
}
