package io.espalier.kit.history;

import java.util.Set;
import java.util.function.Predicate;

/**
 * Why an event cannot happen, or why something that must happen has not.
 *
 * @param property the guarantee's name
 * @param allowed what could have happened there
 * @param isCuredBy whether events with these {@linkplain Judge#cureOf marks} might yet make it right
 */
public record Objection(
        Happening at, String property, String reason, String allowed, Predicate<Set<Object>> isCuredBy) {
    /** {@code but} goes on from the event's own sentence. */
    static Objection to(Happening at, String property, String but, String allowed) {
        return new Objection(at, property, at.sentence() + ", but " + but, allowed, cures -> false);
    }

    Objection curedBy(Predicate<Set<Object>> cure) {
        return new Objection(at, property, reason, allowed, cure);
    }
}
