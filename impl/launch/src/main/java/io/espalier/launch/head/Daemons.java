package io.espalier.launch.head;

import io.espalier.core.Ranks;
import java.util.concurrent.CompletableFuture;

/** The processes of the daemons. No call waits, and what comes of it is reported. */
interface Daemons {
    void start(Ranks hosts);

    /** Follows {@link Report.Waiting}. */
    void admit(int host);

    /** Ends a daemon that is lost, if anything is left of it. The future completes when nothing is. */
    CompletableFuture<Boolean> dismiss(int host);
}
