package io.espalier.launch.probe;

/** What other threads tell the one that runs the probe. */
sealed interface News {
    record Said(ProbeLink link, ProbeMessage message) implements News {}

    /** The run cannot go on, as when the launcher has exited. */
    record Stopped(String why) implements News {}
}
