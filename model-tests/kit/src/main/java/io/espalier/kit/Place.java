package io.espalier.kit;

import java.nio.file.Path;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** A line of a user's file. */
public record Place(Path file, long line) {
    /** For an event that is judged as it happens. */
    public static final Place NOWHERE = new Place(Path.of(""), 0);

    /** Returns the words by which a sentence cites this line. */
    public String cited() {
        return line == 0 ? "" : " (" + this + ")";
    }

    public BadInputException bad(String why) {
        return new BadInputException(this + ": " + why);
    }

    @Override
    public String toString(@GuardSatisfied Place this) {
        return file + ":" + line;
    }
}
