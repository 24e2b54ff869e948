package io.espalier.node.wire;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Cuts a link's stream into {@link Records}, and puts the other end's together again. */
final class RecordLayer {
    private final Records records;
    private final RecordBuffers scratch;

    /** The record that is arriving. It grows to the longest so far, since most links carry only small ones. */
    private ByteBuffer arriving = ByteBuffer.allocate(Records.HEADER_BYTES);

    RecordLayer(Records records, RecordBuffers scratch) {
        this.scratch = scratch;
        this.records = records;
    }

    void write(ByteBuffer plain, Consumer<ByteBuffer> socket) {
        while (plain.hasRemaining()) {
            ByteBuffer batch = scratch.batch.clear();
            while (plain.hasRemaining() && batch.remaining() >= scratch.record.length) {
                int size = Math.min(plain.remaining(), Records.MOST_BYTES);
                plain.get(scratch.plain, 0, size);
                batch.put(scratch.record, 0, records.seal(scratch.plain, size, scratch.record));
            }
            socket.accept(batch.flip());
        }
    }

    void read(ByteBuffer bytes, Consumer<ByteBuffer> reader) {
        byte[] opened = scratch.opened;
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
