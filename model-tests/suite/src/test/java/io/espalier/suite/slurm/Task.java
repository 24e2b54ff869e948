package io.espalier.suite.slurm;

import io.espalier.core.Ranks;

/** A send, or the client's use of a result, whose end a {@link SlurmNode} waits for. */
record Task(What what, int seq, Ranks to) {
    enum What {
        UP,
        DOWN,
        RELEASE
    }
}
