package io.espalier.launch.control;

import io.espalier.core.Ranks;
import java.nio.ByteBuffer;
import java.util.List;

/** What the launcher tells the daemons. */
public sealed interface Order {
    /**
     * Start the ranks. It follows the two maps. Its strings are raw.
     *
     * @param cpus each rank's binding, which is empty if it has none
     * @param fenceTimeoutMillis 0 for none
     * @param prompts whether rank 0's unfinished lines are sent too
     */
    record Start(
            List<String> command,
            List<String> environment,
            String directory,
            List<Ranks> cpus,
            long fenceTimeoutMillis,
            boolean pmix,
            boolean prompts)
            implements Order {}

    /** Standard input for rank 0, which is empty at the end. The next comes after {@link Report.InputTaken}. */
    record Input(ByteBuffer bytes) implements Order {}

    /** Output of this {@linkplain Report.Output#weight weight} has been written, so more may be sent. */
    record Credit(int weight) implements Order {}

    /** Send every rank SIGUSR1. */
    record Alert() implements Order {}

    /** End the ranks. What becomes of them from now on is not the job's cause. */
    record Stop() implements Order {}
}
