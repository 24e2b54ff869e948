package io.espalier.core.term;

import io.espalier.core.machine.Message;
import io.espalier.core.machine.StoredName;
import java.util.List;

/** The messages by which a term's voters choose the next term's members, and make them known. */
public sealed interface ConsensusMessage extends Message {
    /** Returns the sender's term. */
    int term();

    /** Asks a voter to take no lower ballot. */
    @StoredName("prepare")
    record Prepare(int term, long ballot) implements ConsensusMessage {}

    /** The highest ballot that the sender has seen, and its last vote with that vote's ballot, or 0. */
    @StoredName("promise")
    record Promise(int term, long ballot, long voted, Change vote) implements ConsensusMessage {}

    /** Asks for a vote. */
    @StoredName("accept")
    record Accept(int term, long ballot, Change change) implements ConsensusMessage {}

    /** The vote. */
    @StoredName("accepted")
    record Accepted(int term, long ballot) implements ConsensusMessage {}

    /** The chosen changes that some member may lack, oldest first. */
    @StoredName("install")
    record Install(int term, List<Change> changes) implements ConsensusMessage {}
}
