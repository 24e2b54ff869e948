package io.espalier.kit.driver;

/** Compares the traffic of a run's first rounds with that of later ones, which carry as much data. */
final class Growth {
    /** The least of so many rounds is taken, so that a message which comes now and then is no growth. */
    private static final int WINDOW = 16;

    /** Numbers get more digits as the rounds go on. */
    private static final int SLACK_BYTES = 64;

    private final Reach reach;
    private long bytesBefore;
    private long lastRound;
    private long rounds;
    private long firstRound;
    private long first;
    private long least = Long.MAX_VALUE;
    private long leastRound;

    Growth(Reach reach) {
        this.reach = reach;
    }

    /** Returns the last round that has ended since {@link #begin}, or 0. */
    long lastRound() {
        return lastRound;
    }

    /** Here and below, {@code bytesSent} is the size of all the run's messages so far. */
    void begin(long bytesSent) {
        bytesBefore = bytesSent;
        lastRound = 0;
    }

    void roundEnded(long round, long bytesSent) {
        long bytes = bytesSent - bytesBefore;
        bytesBefore = bytesSent;
        lastRound = round;
        if (bytes < least) {
            least = bytes;
            leastRound = round;
        }
        if (++rounds % WINDOW != 0) {
            return;
        }
        if (rounds == WINDOW) {
            first = least;
            firstRound = leastRound;
        } else if (least > 2 * first + SLACK_BYTES) {
            reach.noteGrowth(firstRound, first, leastRound, least);
        }
        least = Long.MAX_VALUE;
    }
}
