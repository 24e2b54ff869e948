package io.espalier.core.fence;

import io.espalier.core.machine.Tagged;

/** How a call ends (F3). */
public sealed interface Outcome extends Tagged {
    /** Every member entered the round, and this is what they brought. */
    record Completed(Data data) implements Outcome {}

    /** The round completes nowhere. */
    record Aborted(Verdict verdict) implements Outcome {}

    /** No decision came. The round may complete or abort elsewhere. */
    record Unknown() implements Outcome {}
}
