package io.espalier.launch.control;

import io.espalier.core.Ranks;
import java.nio.ByteBuffer;
import java.util.List;

/** What the launcher tells the daemons. */
public sealed interface Order {
    /** An order as it travels. Only {@link Prepare} is of {@link Jobs#NO_WORLD}. */
    record Sent(int world, Order order) {}

    /**
     * Find out what the launcher must know before it can place and start ranks, and say {@link Report.Ready}.
     *
     * @param environment the launcher's, raw
     * @param libpmix a file, {@link #NO_LIBPMIX}, or empty for the one that the programs would load
     * @param hardware whether the host's hardware is wanted
     */
    record Prepare(List<Program> programs, List<String> environment, String libpmix, boolean hardware)
            implements Order {
        public static final String NO_LIBPMIX = "none";
    }

    /**
     * Start the ranks, and say {@link Report.Started}. It follows the process map.
     *
     * @param environment the client's, raw
     * @param cpus each rank's binding, which is empty if it has none
     * @param oversubscribed the daemons that have more ranks than slots
     * @param fenceTimeoutMillis 0 for none
     * @param whyNoPmix empty if PMIx is served
     * @param prompts whether rank 0's unfinished lines are sent too
     */
    record Start(
            WorldInfo info,
            Parent parent,
            List<Program> programs,
            List<String> environment,
            List<Ranks> cpus,
            Ranks oversubscribed,
            long fenceTimeoutMillis,
            String whyNoPmix,
            boolean prompts)
            implements Order {}

    /** The rank that spawned a world, with the keys that it gave. */
    record Parent(int world, int rank, List<String> keys) {
        public static final Parent NONE = new Parent(Jobs.NO_WORLD, 0, List.of());

        public boolean exists() {
            return world != Jobs.NO_WORLD;
        }
    }

    /** Standard input for rank 0, which is empty at the end. Each follows a {@link Report.InputWanted}. */
    record Input(ByteBuffer bytes) implements Order {}

    /** Output of this {@linkplain Report.Output#weight weight} has been written, so more may be sent. */
    record Credit(int weight) implements Order {}

    /** Send every rank this signal. */
    record Signal(int number) implements Order {}

    /** Stop all processes of the ranks, or let them go on. */
    record Suspend(boolean suspended) implements Order {}

    record Answer(long number, Reply reply) implements Order {}

    /** End the ranks. What becomes of them from now on is not the job's cause. */
    record Stop() implements Order {}

    /** Remove all that is left of the world, and say {@link Report.Cleaned}. */
    record Clean() implements Order {}
}
