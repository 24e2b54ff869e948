package io.espalier.kit.sim;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One step of a schedule, as docs/fuzzing.md lists them. A step that cannot happen when its turn comes is skipped, so
 * any part of a schedule is a schedule.
 *
 * @param kind the kind of message, for the verbs that name one
 */
public record Action(Verb verb, String kind, List<Integer> numbers) {
    /** The kind that every message is of. */
    public static final String ANY = "any";

    /** What happens, with how many numbers follow. Those past the least are 0 if left out. */
    public enum Verb {
        DELIVER(2, 3),
        DROP(2, 3),
        DUPLICATE(2, 3),
        DELAY(2, 3),
        PARTITION(1, Script.MOST_NODES),
        HEAL(0, 0),
        CRASH(1, 1),
        FREEZE(1, 1),
        THAW(1, 1),
        LEAVE(1, 1),
        SUSPECT(2, 2),
        TICK(1, 1),
        ENTER(3, 4),
        CANCEL(3, 4),
        DEADLINE(3, 4),
        EXPIRE(3, 4),
        CONCLUDE(1, 1),
        LAUNCH(3, 2 + Script.MOST_NODES),
        RELEASE(2, 2),
        SEND(2, 2),
        BROADCAST(1, 1),
        GROW(1, 1),
        HURRY(0, 0),
        WAIT(1, 1),
        STALL(1, 1),
        TIMEOUT(1, 1),
        BUILTIN(1, Script.MOST_NODES);

        final int least;
        final int most;

        Verb(int least, int most) {
            this.least = least;
            this.most = most;
        }

        boolean namesMessage() {
            return this == DELIVER || this == DROP || this == DUPLICATE || this == DELAY;
        }

        boolean namesMember() {
            return this == ENTER || this == CANCEL || this == DEADLINE || this == EXPIRE;
        }

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Action of(Verb verb, Integer... numbers) {
        return new Action(verb, "", List.of(numbers));
    }

    /** Returns one of the numbers, or 0 if it was left out. */
    public int at(int index) {
        return index < numbers.size() ? numbers.get(index) : 0;
    }

    /** Returns those of the numbers that are node ids. */
    List<Integer> nodes() {
        return IntStream.range(0, numbers.size())
                .filter(this::isNode)
                .mapToObj(this::at)
                .toList();
    }

    boolean isNode(int index) {
        return switch (verb) {
            case DELIVER, DROP, DUPLICATE, DELAY, SUSPECT, SEND -> index < 2;
            case PARTITION, BUILTIN -> true;
            case LAUNCH -> index != 1;
            case CONCLUDE, GROW, WAIT, STALL, TIMEOUT -> false;
            default -> index == 0;
        };
    }

    /** Returns the line of a schedule. */
    public String text() {
        boolean lastIsDefault = numbers.size() == verb.least + 1 && verb.most == verb.least + 1 && at(verb.least) == 0;
        return verb.word()
                + (kind.isEmpty() ? "" : " " + kind)
                + numbers.stream()
                        .limit(lastIsDefault ? verb.least : numbers.size())
                        .map(number -> " " + number)
                        .collect(Collectors.joining());
    }
}
