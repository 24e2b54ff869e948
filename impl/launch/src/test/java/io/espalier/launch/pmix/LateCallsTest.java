package io.espalier.launch.pmix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class LateCallsTest {
    @Test
    void theCloseWaitsForACallUnderWayAndLetsNoLaterOneRun() throws InterruptedException {
        LateCalls calls = new LateCalls();
        List<String> order = new CopyOnWriteArrayList<>();
        Thread closing = new Thread(() -> {
            calls.close();
            order.add("closed");
        });
        calls.run(() -> order.add("first"));
        calls.run(() -> {
            closing.start();
            await().until(() -> closing.getState() == Thread.State.WAITING || !closing.isAlive());
            order.add("under way");
        });
        closing.join();
        calls.run(() -> order.add("late"));
        assertThat(order).containsExactly("first", "under way", "closed");
    }
}
