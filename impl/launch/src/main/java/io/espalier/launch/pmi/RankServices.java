package io.espalier.launch.pmi;

import io.espalier.core.Ranks;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Reply;
import io.espalier.launch.control.Subset;
import io.espalier.node.Gathered;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What a daemon does for one world in the servers of PMI-1 and PMIx. Thread-safe, and only {@link #await} blocks. */
public interface RankServices {
    void joined(int rank);

    void finalized(int rank);

    void aborted(int rank, int code, String message);

    /** Ends the job, because a rank asked for what would otherwise leave it waiting. */
    void refuse(int rank, String why);

    void note(String text);

    /** These ranks wait in the job's fence, and are not yet entered because others of their host are missing. */
    void gathering(Ranks ranks);

    /** Enters one rank into its world's fence, and waits. If that fails, the job is ending and the result is empty. */
    Optional<Gathered> await(int rank, byte[] data);

    /**
     * Enters all of this host's members into their fence, and the first brings the data. The result is empty if a
     * caller's timeout passed, here or elsewhere. The future fails if one of the worlds has ended.
     */
    CompletableFuture<Optional<Gathered>> fence(Subset members, byte[] data, Duration timeout);

    CompletableFuture<Reply> ask(int rank, Call call);
}
