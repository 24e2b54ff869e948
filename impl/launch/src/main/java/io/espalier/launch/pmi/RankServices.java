package io.espalier.launch.pmi;

import io.espalier.core.Ranks;
import io.espalier.node.Gathered;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What a daemon does for the servers of PMI-1 and PMIx. Thread-safe, and no call blocks. */
public interface RankServices {
    void joined(int rank);

    void finalized(int rank);

    void aborted(int rank, int code, String message);

    /** Ends the job, because a rank asked for what would otherwise leave it waiting. */
    void refuse(int rank, String why);

    void note(String text);

    /** These ranks wait in the job's fence, and are not yet entered because others of their host are missing. */
    void gathering(Ranks ranks);

    /** Enters one rank into the job's fence. If that fails, the job is ending and the future never completes. */
    CompletableFuture<Gathered> fence(int rank, byte[] data);

    /**
     * Enters all of this host's members into their fence, and the first brings the data. The result is empty if a
     * caller's timeout passed, here or elsewhere.
     */
    CompletableFuture<Optional<Gathered>> fence(Ranks members, byte[] data, Duration timeout);
}
