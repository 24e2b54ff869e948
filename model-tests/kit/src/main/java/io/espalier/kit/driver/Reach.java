package io.espalier.kit.driver;

import io.espalier.kit.sim.Action;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** How far the runs so far have taken a program, which is all that a pass can vouch for. */
public final class Reach {
    /** What a program sees, with the name of its maximum in a verdict's JSON. */
    public enum Quantity {
        NODES("nodes"),
        GROUPS("groups"),
        ROUNDS("rounds"),
        BYTES("bytes"),
        CLOCK("clockMillis"),
        OUTAGE("outageMillis");

        public final String key;

        Quantity(String key) {
            this.key = key;
        }
    }

    /** A time at which a clock of 32 bits has wrapped. */
    static final long CLOCK_WRAP = 1L << 32;

    /** The guarantees that some run has put to the test. */
    final Set<String> tested = new HashSet<>();

    private final Map<Quantity, Long> maxima = new EnumMap<>(Quantity.class);
    private Optional<String> growth = Optional.empty();
    private Optional<String> slowness = Optional.empty();
    private Optional<String> ticking = Optional.empty();
    private Optional<String> shortOutages = Optional.empty();
    private long inputs;

    public long most(Quantity quantity) {
        return maxima.getOrDefault(quantity, 0L);
    }

    /** Returns what a user should know though no guarantee is broken. */
    public List<String> warnings() {
        Optional<String> clock = most(Quantity.CLOCK) < CLOCK_WRAP ? ticking : Optional.empty();
        return Stream.of(growth, slowness, clock, shortOutages)
                .flatMap(warning -> warning.stream())
                .toList();
    }

    void note(Quantity quantity, long amount) {
        maxima.merge(quantity, amount, (one, other) -> Math.max(one, other));
    }

    void countInput() {
        inputs++;
    }

    long inputs() {
        return inputs;
    }

    boolean doMessagesGrow() {
        return growth.isPresent();
    }

    void noteGrowth(long earlyRound, long earlyBytes, long lateRound, long lateBytes) {
        growth = Optional.of(String.format(
                Locale.ROOT,
                "messages grow with the rounds: round %,d took %,d bytes, and round %,d took %,d",
                earlyRound,
                earlyBytes,
                lateRound,
                lateBytes));
    }

    void noteSlowness() {
        slowness = Optional.of("the longest run was cut short to save time; --rounds " + Bounds.USUAL_ROUNDS
                + " takes it past 16 bits");
    }

    void noteTicking() {
        ticking = Optional.of("the clock could not be taken past 32 bits, as the program asks for ticks while idle and"
                + " 'freeze' is not among its faults");
    }

    void noteShortOutages(int seconds) {
        shortOutages = Optional.of("outages were kept to " + seconds
                + " s, as the program is slow to recover from one when its calls have a long timeout");
    }

    /** Finds the longest time for which a run's steps kept some link or node silent. */
    void noteOutages(List<Action> steps) {
        BitSet frozen = new BitSet();
        boolean isCut = false;
        long millis = 0;
        for (Action step : steps) {
            switch (step.verb()) {
                case PARTITION, CUT -> isCut = true;
                case HEAL -> isCut = false;
                case FREEZE -> frozen.set(step.at(0));
                case THAW -> frozen.clear(step.at(0));
                case WAIT -> millis = isCut || !frozen.isEmpty() ? millis + step.at(0) : 0;
                case STALL -> millis += step.at(0);
                case OUTAGE -> millis += step.at(1);
                default -> millis = isCut || !frozen.isEmpty() ? millis : 0;
            }
            note(Quantity.OUTAGE, millis);
        }
    }
}
