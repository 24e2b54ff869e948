package io.espalier.node;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Runs a task on the driver later, under the node's lock. */
interface Timers {
    Future<?> schedule(Duration delay, Consumer<Driver> task);
}
