package io.espalier.launch.head;

import io.espalier.launch.control.Order;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** Passes standard input on, no faster than rank 0 takes it. */
final class InputFeed {
    private static final int PIECE_BYTES = 64 << 10;
    private static final int BACKGROUND_MILLIS = 500;

    private final Semaphore taken = new Semaphore(0);

    void run(Consumer<Order> rankZero) throws InterruptedException, SystemException {
        ThisProcess.keepRunningInBackground();
        byte[] buffer = new byte[PIECE_BYTES];
        for (int count = ThisProcess.hasInput() ? read(buffer) : 0; count > 0; count = read(buffer)) {
            rankZero.accept(new Order.Input(ByteBuffer.wrap(buffer, 0, count)));
            taken.acquire();
        }
        rankZero.accept(new Order.Input(ByteBuffer.allocate(0)));
    }

    void taken() {
        taken.release();
    }

    /** Input that cannot be read, as under nohup, counts as empty. */
    private static int read(byte[] buffer) throws InterruptedException {
        while (true) {
            try {
                return Descriptor.INPUT.read(buffer);
            } catch (SystemException e) {
                if (!e.isInBackground() || !Descriptor.INPUT.isTerminal()) {
                    return 0;
                }
                Thread.sleep(BACKGROUND_MILLIS);
            }
        }
    }
}
