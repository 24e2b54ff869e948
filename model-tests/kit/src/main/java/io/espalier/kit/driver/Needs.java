package io.espalier.kit.driver;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.kit.sim.Caller;
import java.util.Optional;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** The nodes that a design cannot do without. Once one is lost, it promises only safety and that calls return. */
public enum Needs {
    ROOT_ONLY("root"),
    FIRST_MEMBER("first-member"),
    LOWEST_MEMBER("lowest-member"),
    EVERY_MEMBER("every-member"),
    EVERY_NODE("every-node");

    private final String word;

    Needs(String word) {
        this.word = word;
    }

    /** Returns whether the group's fence has lost a node that it needs. Every design needs the root. */
    boolean isUnmet(Caller.Group group, Ranks failed) {
        return failed.contains(ROOT)
                || switch (this) {
                    case ROOT_ONLY -> false;
                    case FIRST_MEMBER -> failed.contains(group.members().get(0).node);
                    case LOWEST_MEMBER ->
                        failed.contains(group.nodes().iterator().nextInt());
                    case EVERY_MEMBER -> group.hasMemberOn(failed);
                    case EVERY_NODE -> !failed.isEmpty();
                };
    }

    /** Returns what is not checked, though it would be for a design that needs only the root. */
    public Optional<String> leavesOut() {
        String progress = "that calls are told a decision, and whom it blames, ";
        return switch (this) {
            case ROOT_ONLY -> Optional.empty();
            case FIRST_MEMBER -> Optional.of(progress + "once a group has lost its first member");
            case LOWEST_MEMBER -> Optional.of(progress + "once a group has lost its lowest node");
            case EVERY_MEMBER -> Optional.of(progress + "once a group has lost any member");
            case EVERY_NODE -> Optional.of(progress + "and that posts and broadcasts arrive, once any node is lost");
        };
    }

    @Override
    public String toString(@GuardSatisfied Needs this) {
        return word;
    }
}
