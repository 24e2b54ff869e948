package io.espalier.launch.client;

import io.espalier.launch.control.FromClient;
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

    private final Semaphore wanted = new Semaphore(0);

    void run(Consumer<FromClient> launcher) throws InterruptedException, SystemException {
        ThisProcess.keepRunningInBackground();
        byte[] buffer = new byte[PIECE_BYTES];
        int count;
        do {
            wanted.acquire();
            count = ThisProcess.hasInput() ? read(buffer) : 0;
            launcher.accept(new FromClient.Input(ByteBuffer.wrap(buffer, 0, count)));
        } while (count > 0);
    }

    void want() {
        wanted.release();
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
