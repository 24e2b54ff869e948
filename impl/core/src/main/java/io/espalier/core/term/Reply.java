package io.espalier.core.term;

import io.espalier.core.machine.StoredName;
import io.espalier.core.machine.Tagged;
import java.util.List;

/** What a seed answers a process that asks to join. */
public sealed interface Reply extends Tagged {
    /** The seed, which has this life, is in no tree either. */
    @StoredName("alone")
    record Alone(long life) implements Reply {}

    /** The seed is in a tree, which has yet to admit the process. It is to ask again. */
    @StoredName("wait")
    record Wait() implements Reply {}

    /** It never will. */
    @StoredName("denied")
    record Denied(String why) implements Reply {}

    /**
     * The process is a member, under this id.
     *
     * @param tree the life of the tree's founder
     * @param recent the changes up to this term that some member may lack
     */
    @StoredName("welcome")
    record Welcome(long tree, int id, int term, int nextId, List<Change.Joiner> members, List<Change> recent)
            implements Reply {
        /** Returns what a process gives itself when it founds a tree. */
        public static Welcome founding(Card card) {
            return new Welcome(card.life(), 0, 0, 1, List.of(new Change.Joiner(0, card.encode())), List.of());
        }
    }
}
