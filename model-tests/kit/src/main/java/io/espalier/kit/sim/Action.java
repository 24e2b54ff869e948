package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.node.wire.Wire;
import java.util.ArrayList;
import java.util.List;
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

    /** What happens, with its stored word and how many numbers follow. Those past the least are 0 if left out. */
    public enum Verb {
        DELIVER("deliver", 2, 3),
        DROP("drop", 2, 3),
        DUPLICATE("duplicate", 2, 3),
        DELAY("delay", 2, 3),
        PARTITION("partition", 1, Script.MOST_NODES),
        CUT("cut", 2, 2),
        SLOW("slow", 3, 3),
        HEAL("heal", 0, 0),
        CRASH("crash", 1, 1),
        RESTART("restart", 1, 1),
        FREEZE("freeze", 1, 1),
        THAW("thaw", 1, 1),
        PAUSE("pause", 1, 1),
        RESUME("resume", 1, 1),
        LEAVE("leave", 1, 1),
        SUSPECT("suspect", 2, 2),
        TICK("tick", 1, 1),
        ENTER("enter", 3, 4),
        REDUCE("reduce", 3, 5),
        CANCEL("cancel", 3, 4),
        DEADLINE("deadline", 3, 4),
        EXPIRE("expire", 3, 4),
        CONCLUDE("conclude", 1, 1),
        LAUNCH("launch", 3, 2 + Script.MOST_NODES),
        OPEN("open", 3, 2 + Script.MOST_NODES),
        RELEASE("release", 2, 2),
        SEND("send", 2, 4),
        BROADCAST("broadcast", 1, 3),
        GROW("grow", 1, 1),
        USE_DIRECT_BROADCASTS("hurry", 0, 0),
        WAIT("wait", 1, 1),
        STALL("stall", 1, 1),
        TIMEOUT("timeout", 1, 1),
        BUILTIN("builtin", 1, Script.MOST_NODES),
        GROUPS("groups", 1, 1),
        ROUNDS("rounds", 1, 1),
        CLOCK("clock", 1, 1),
        PATIENCE("patience", 1, 1),
        OUTAGE("outage", 2, 2),
        STEP("step", 1, 1),
        CALLBACK("callback", 1, 1),
        FIRE("fire", 1, 1),
        IDLE("idle", 0, 1),
        REGROUP("regroup", 3, 3);

        final String word;
        final int least;
        final int most;

        Verb(String word, int least, int most) {
            this.word = word;
            this.least = least;
            this.most = most;
        }

        boolean namesMessage() {
            return this == DELIVER || this == DROP || this == DUPLICATE || this == DELAY;
        }

        /** Returns whether the step takes a node or a message away, or gives one back. */
        public boolean harmsLinksOrNodes() {
            return switch (this) {
                case DROP, PARTITION, CUT, SLOW, CRASH, RESTART, FREEZE, THAW, LEAVE -> true;
                default -> false;
            };
        }

        boolean namesMember() {
            return this == ENTER || this == REDUCE || this == CANCEL || this == DEADLINE || this == EXPIRE;
        }

        boolean namesHomes() {
            return this == LAUNCH || this == OPEN;
        }

        /** Returns the highest number for this place if it holds a size, a count or a time, and otherwise 0. */
        int highestAmount(int index) {
            return switch (this) {
                case ENTER -> index == 3 ? Script.MOST_PAYLOAD_BYTES : 0;
                case REDUCE -> index == 3 ? Script.HIGHEST_NUMBER : index == 4 ? Wire.OPERATIONS.size() - 1 : 0;
                case SEND, BROADCAST ->
                    index < least ? 0 : index == least ? Script.MOST_PAYLOAD_BYTES : Script.HIGHEST_NUMBER;
                case GROUPS -> Script.HIGHEST_NUMBER;
                case ROUNDS -> Script.MOST_ROUNDS;
                case WAIT, STALL, TIMEOUT, CLOCK, PATIENCE -> Script.LONGEST_TIME;
                case OUTAGE -> index == 1 ? Script.LONGEST_TIME : 0;
                default -> 0;
            };
        }
    }

    public static Action of(Verb verb, Integer... numbers) {
        return new Action(verb, "", List.of(numbers));
    }

    /** Returns the step by which a node launches or opens a group with a member on each home. */
    public static Action ofGroup(Verb verb, int node, int number, List<Integer> homes) {
        List<Integer> numbers = new ArrayList<>(List.of(node, number));
        numbers.addAll(homes);
        return new Action(verb, "", numbers);
    }

    /** Returns one of the numbers, or 0 if it was left out. */
    public int at(int index) {
        return index < numbers.size() ? numbers.get(index) : 0;
    }

    Action with(int index, int number) {
        List<Integer> changed = new ArrayList<>(numbers);
        changed.set(index, number);
        return new Action(verb, kind, changed);
    }

    /** Returns the homes of a step that launches or opens a group. */
    public List<Integer> homes() {
        return numbers.subList(2, numbers.size());
    }

    /** Returns those of the numbers that are nodes. */
    public Ranks nodes() {
        return Ranks.of(IntStream.range(0, numbers.size())
                .filter(index -> isNode(index))
                .map(index -> at(index)));
    }

    boolean isNode(int index) {
        return switch (verb) {
            case DELIVER, DROP, DUPLICATE, DELAY, SUSPECT, SEND, CUT, SLOW -> index < 2;
            case PARTITION, BUILTIN -> true;
            case LAUNCH, OPEN -> index != 1;
            case CONCLUDE, GROW, WAIT, STALL, TIMEOUT, IDLE, GROUPS, ROUNDS, CLOCK, PATIENCE -> false;
            default -> index == 0;
        };
    }

    /** Returns the line of a schedule. */
    public String text() {
        int count = numbers.size();
        while (count > verb.least && at(count - 1) == 0 && !isNode(count - 1)) {
            count--;
        }
        return verb.word
                + (kind.isEmpty() ? "" : " " + kind)
                + numbers.stream().limit(count).map(number -> " " + number).collect(Collectors.joining());
    }
}
