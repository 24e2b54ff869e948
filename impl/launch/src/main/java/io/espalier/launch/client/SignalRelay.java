package io.espalier.launch.client;

import io.espalier.launch.control.FromClient;
import io.espalier.launch.os.Signals;
import io.espalier.launch.os.ThisProcess;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Holds the signals that are meant for the job until the launcher can pass them on. */
final class SignalRelay {
    /** Each handler has a thread of its own, so the order of two signals that are this close is not known. */
    private static final Duration CLOSE = Duration.ofMillis(50);

    private final Queue<Integer> forRanks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean suspend = new AtomicBoolean();
    private volatile long continuedNanos = System.nanoTime() - CLOSE.toNanos();

    private SignalRelay() {}

    /** {@code wake} is called after each signal, on another thread. */
    static SignalRelay install(Runnable wake) {
        SignalRelay relay = new SignalRelay();
        on("USR1", () -> relay.forRanks.add(Signals.USR1), wake);
        on("USR2", () -> relay.forRanks.add(Signals.USR2), wake);
        on("TSTP", () -> relay.suspend.set(true), wake);
        on("CONT", () -> relay.continued(), wake);
        return relay;
    }

    private void continued() {
        continuedNanos = System.nanoTime();
        suspend.set(false);
    }

    private static void on(String name, Runnable note, Runnable wake) {
        Signals.on(name, () -> {
            note.run();
            wake.run();
        });
    }

    /** After SIGTSTP it returns when this process is continued. */
    void passOn(Consumer<FromClient> launcher) throws InterruptedException {
        for (Integer signal = forRanks.poll(); signal != null; signal = forRanks.poll()) {
            launcher.accept(new FromClient.Signal(signal));
        }
        if (suspend.getAndSet(false)) {
            long since = System.nanoTime() - CLOSE.toNanos();
            launcher.accept(new FromClient.Suspend(true));
            Thread.sleep(CLOSE.toMillis());
            // Nobody would continue a process that stopped after its SIGCONT.
            if (continuedNanos - since < 0) {
                ThisProcess.suspend();
            }
            launcher.accept(new FromClient.Suspend(false));
        }
    }
}
