package io.espalier.launch.pmix;

import com.sun.jna.Pointer;
import io.espalier.launch.os.Background;
import java.util.concurrent.Phaser;

/**
 * The calls into libpmix that an answer from the tree sets off. One may come while the daemon ends, as when a rank's death
 * completes a fence, and would then write to memory that the server has freed.
 */
final class LateCalls {
    /** Its parties are the open server and each call under way. It ends when the last has left. */
    private final Phaser parties = new Phaser(1);

    /** Runs the call, unless the server has closed. */
    void run(Background.Task call) {
        if (parties.register() >= 0) {
            try {
                Background.loudly(call);
            } finally {
                parties.arriveAndDeregister();
            }
        }
    }

    /** Calls back libpmix, unless it gave no callback. */
    void answer(Pointer callback, Object... arguments) {
        if (Pointer.nativeValue(callback) != 0) {
            run(() -> com.sun.jna.Function.getFunction(callback).invokeVoid(arguments));
        }
    }

    /** Returns once no call is under way, and none can begin. */
    void close() {
        parties.awaitAdvance(parties.arriveAndDeregister());
    }
}
