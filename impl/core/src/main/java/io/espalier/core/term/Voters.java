package io.espalier.core.term;

import io.espalier.core.Ranks;
import java.util.Arrays;
import java.util.PrimitiveIterator;

/** A term's root and standbys, which are its oldest members. Spec: {@code Voters}. */
public final class Voters {
    private Voters() {}

    /** Their number is odd, because one more would need one more vote, and so could outlast no more losses. */
    public static Ranks of(Ranks members, int standbys) {
        int most = Math.min(standbys, members.size() - 1);
        int[] voters = new int[1 + most - most % 2];
        PrimitiveIterator.OfInt oldestFirst = members.iterator();
        Arrays.setAll(voters, unused -> oldestFirst.nextInt());
        return Ranks.of(voters);
    }

    public static int rootOf(Ranks members) {
        return members.iterator().nextInt();
    }

    static boolean isMajority(Ranks some, Ranks voters) {
        return 2 * voters.minus(some).size() < voters.size();
    }
}
