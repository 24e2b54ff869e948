package io.espalier.suite.slurm;

import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Tagged;
import java.util.SortedMap;

/** What a {@link SlurmNode} does besides sending. */
interface SlurmEffect extends Effect {
    /** Answer the client. */
    record Tell(Outcome outcome) implements SlurmEffect {}

    /** Report this task's end with {@link SlurmInput.Complete}. */
    record Await(Task task) implements SlurmEffect {}

    /** This collective has timed out here. */
    record Expire(int seq) implements SlurmEffect {}

    /** Kill the job step. */
    record Kill() implements SlurmEffect {}

    interface Outcome extends Tagged {}

    record Completed(SortedMap<Integer, Entry> data) implements Outcome {}

    record Failed(Cause cause) implements Outcome {}

    enum Cause {
        REFUSED,
        SEND,
        TIMEOUT
    }
}
