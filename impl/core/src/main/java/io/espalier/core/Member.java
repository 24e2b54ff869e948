package io.espalier.core;

import java.util.Objects;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import org.checkerframework.checker.nullness.qual.Nullable;

/** One node of a tree, with its name. Immutable. */
public final class Member {
    private final int id;
    private final String name;

    private Member(int id, String name) {
        this.id = id;
        this.name = Objects.requireNonNull(name);
    }

    /** Returns the member with that id and name. */
    public static Member of(int id, String name) {
        return new Member(id, name);
    }

    /** Returns its id, which never stands for another process of this tree. */
    public int id() {
        return id;
    }

    /** Returns the name that it joined by. In a numbered tree that is its id in decimal. */
    public String name() {
        return name;
    }

    @Override
    @SuppressWarnings("lock") // Immutable, so no lock guards it.
    public boolean equals(@GuardSatisfied Member this, @GuardSatisfied @Nullable Object other) {
        return other instanceof Member member && id == member.id && name.equals(member.name);
    }

    @Override
    public int hashCode(@GuardSatisfied Member this) {
        return id;
    }

    @Override
    public String toString(@GuardSatisfied Member this) {
        return "node " + id + " ('" + name + "')";
    }
}
