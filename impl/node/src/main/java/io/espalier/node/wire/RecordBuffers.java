package io.espalier.node.wire;

import java.nio.ByteBuffer;

/** The JDK's cipher is fastest from one array to another. A node's encrypted links share these, since a root has many. */
public final class RecordBuffers {
    private static final int LONGEST = Records.MOST_BYTES + Records.OVERHEAD_BYTES;

    /** So many records go to the socket in one call. */
    private static final int BATCH = 8;

    /** A reader may write while it has these. */
    final byte[] opened = new byte[Records.MOST_BYTES];

    final byte[] plain = new byte[Records.MOST_BYTES];
    final byte[] record = new byte[LONGEST];
    final ByteBuffer batch = ByteBuffer.allocate(BATCH * LONGEST);

    public RecordBuffers() {}
}
