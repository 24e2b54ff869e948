package io.espalier.suite.slurm;

import io.espalier.core.machine.Input;
import io.espalier.core.machine.Payload;

/** What happens to a {@link SlurmNode}. Times are in any one unit. */
interface SlurmInput extends Input {
    /** The client contributes. */
    record Enter(Payload payload, long now) implements SlurmInput {}

    record Receive(int from, SlurmMessage message, long now) implements SlurmInput {}

    /** A send has ended, or the client has released its result. */
    record Complete(Task task, boolean ok) implements SlurmInput {}

    record Tick(long now, long timeout) implements SlurmInput {}
}
