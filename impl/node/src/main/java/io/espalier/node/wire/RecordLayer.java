package io.espalier.node.wire;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Cuts a link's stream into {@link Records}, and puts the other end's together again. */
final class RecordLayer {
    private static final int LONGEST = Records.MOST_BYTES + Records.OVERHEAD_BYTES;

    /** So many records go to the socket in one call. */
    private static final int BATCH = 8;

    /** The JDK's cipher is fastest from one array to another. They are a thread's, since a root has many links. */
    private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.<Scratch>withInitial(() -> new Scratch());

    private static final class Scratch {
        /** A reader may write while it has these. */
        final byte[] opened = new byte[Records.MOST_BYTES];

        final byte[] plain = new byte[Records.MOST_BYTES];
        final byte[] record = new byte[LONGEST];
        final ByteBuffer batch = ByteBuffer.allocate(BATCH * LONGEST);
    }

    private final Records records;

    /** The record that is arriving. It grows to the longest so far, since most links carry only small ones. */
    private ByteBuffer arriving = ByteBuffer.allocate(Records.HEADER_BYTES);

    RecordLayer(Records records) {
        this.records = records;
    }

    void write(ByteBuffer plain, Consumer<ByteBuffer> socket) {
        Scratch scratch = SCRATCH.get();
        while (plain.hasRemaining()) {
            ByteBuffer batch = scratch.batch.clear();
            while (plain.hasRemaining() && batch.remaining() >= LONGEST) {
                int size = Math.min(plain.remaining(), Records.MOST_BYTES);
                plain.get(scratch.plain, 0, size);
                batch.put(scratch.record, 0, records.seal(scratch.plain, size, scratch.record));
            }
            socket.accept(batch.flip());
        }
    }

    void read(ByteBuffer bytes, Consumer<ByteBuffer> reader) {
        byte[] opened = SCRATCH.get().opened;
        while (Buffers.fill(arriving, bytes)) {
            if (arriving.limit() == Records.HEADER_BYTES) {
                int header = arriving.getInt(0);
                int length = Records.lengthOf(header);
                arriving = length <= arriving.capacity()
                        ? arriving.limit(length)
                        : ByteBuffer.allocate(length).putInt(header);
            } else {
                int size = records.open(arriving.array(), opened);
                arriving.clear().limit(Records.HEADER_BYTES);
                reader.accept(ByteBuffer.wrap(opened, 0, size));
            }
        }
    }
}
