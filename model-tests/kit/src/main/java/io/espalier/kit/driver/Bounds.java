package io.espalier.kit.driver;

import io.espalier.kit.BadInputException;
import io.espalier.kit.sim.Script;
import java.util.Locale;
import java.util.OptionalInt;

/**
 * The most that a campaign gives a program of each quantity. Some runs go right up to each.
 *
 * @param askedRounds if empty, the longest run has {@link #USUAL_ROUNDS}, or fewer if the program is too slow for them
 * @param bytes of one payload
 */
public record Bounds(int nodes, int groups, OptionalInt askedRounds, int bytes) {
    /** Each is just past a power of two. With 66 nodes the root can have 65 children. */
    public static final Bounds USUAL = new Bounds(66, 260, OptionalInt.empty(), (128 << 10) + 1);

    static final int USUAL_ROUNDS = 65_540;

    /** Every payload starts with a name that no other has. */
    static final int LEAST_BYTES = 16;

    public Bounds {
        require("--nodes", nodes, 2, Script.MOST_NODES);
        require("--groups", groups, 1, Script.HIGHEST_NUMBER);
        require("--rounds", askedRounds.orElse(1), 1, Script.MOST_ROUNDS);
        require("--bytes", bytes, LEAST_BYTES, Script.MOST_PAYLOAD_BYTES);
    }

    private static void require(String option, int value, int least, int most) {
        if (value < least || value > most) {
            throw new BadInputException(String.format(Locale.ROOT, "%s must be from %,d to %,d", option, least, most));
        }
    }

    public Bounds withRounds(int rounds) {
        return new Bounds(nodes, groups, OptionalInt.of(rounds), bytes);
    }

    int rounds() {
        return askedRounds.orElse(USUAL_ROUNDS);
    }
}
