package io.espalier.launch.head;

import io.espalier.launch.control.OutputSettings;
import io.espalier.launch.control.Program;
import io.espalier.placement.Host;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A job, as its user has asked for it.
 *
 * @param environment the client's, raw
 * @param placement is given all hosts, each with its free slots
 */
public record Submission(
        List<Program> programs,
        List<String> environment,
        Function<List<Host>, PendingPlacement> placement,
        Options options) {

    /**
     * The options that are the job's own, and not the tree's.
     *
     * @param prompts whether the client's input and output are a terminal
     * @param bindings whether each rank's CPUs are reported first
     * @param oversubscribe whether a spawn may pass the slots
     */
    public record Options(
            OutputSettings output,
            boolean prompts,
            boolean bindings,
            boolean oversubscribe,
            boolean pmix,
            Optional<Duration> timeout,
            Optional<Duration> fenceTimeout,
            Duration fenceWarning) {}
}
