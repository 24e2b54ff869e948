package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What has become of each rank, and which failure is the job's cause. It has no clock and no thread. */
final class Ledger {
    private static final List<String> SIGNALS =
            List.of("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM".split(" ", -1));

    /** Earlier kinds bring about later ones, and their word may be overtaken. */
    enum Kind {
        LAUNCHER,
        LOST_DAEMON,
        HOST,
        TIMEOUT,
        DEATH,
        ABORT
    }

    /** The subject is the rank or the daemon. */
    record Cause(Kind kind, int subject, int status, String message) {}

    private final Roll roll;
    private final BitSet joined = new BitSet();
    private final BitSet exited = new BitSet();
    private final BitSet aborted = new BitSet();
    private final List<Cause> causes = new ArrayList<>();

    /** The first rank that exited with 0 and without finalizing, which is no failure in a job that uses no PMI. */
    private int leftEarly = -1;

    private boolean usesPmix;

    Ledger(Roll roll) {
        this.roll = roll;
    }

    void joined(Report.Joined report) {
        joined.set(report.rank());
        usesPmix |= report.pmix();
        blameEarlyLeaver();
    }

    void aborted(Report.Aborted report) {
        int rank = report.rank();
        aborted.set(rank);
        causes.removeIf(cause -> cause.kind() == Kind.DEATH && cause.subject() == rank);
        // An exit status has eight bits, and a code of 256 must not read as success.
        int status = report.code() != 0 && (report.code() & 0xFF) == 0 ? 1 : report.code() & 0xFF;
        String words = report.message().isBlank() ? "" : ": " + report.message().strip();
        blame(Kind.ABORT, rank, status, "aborted with code " + report.code() + words);
    }

    void exited(Report.Exited report) {
        int rank = report.rank();
        int signal = report.signal();
        exited.set(rank);
        if (aborted.get(rank)) {
            return;
        } else if (signal != 0) {
            String name = signal <= SIGNALS.size() ? " (SIG" + SIGNALS.get(signal - 1) + ")" : "";
            blame(Kind.DEATH, rank, report.status(), "was killed by signal " + signal + name);
        } else if (report.status() != 0) {
            blame(Kind.DEATH, rank, report.status(), "exited with status " + report.status());
        } else if (!report.finalized() && leftEarly < 0) {
            leftEarly = rank;
            blameEarlyLeaver();
        }
    }

    private void blameEarlyLeaver() {
        if (leftEarly >= 0 && !joined.isEmpty() && !aborted.get(leftEarly)) {
            blame(Kind.DEATH, leftEarly, Status.LEFT_EARLY, "exited with status 0 without finalizing");
            leftEarly = -1;
        }
    }

    /** Ends the job if a fence that has waited needs a rank that is gone. */
    void awaited(Ranks ranks) {
        Ranks gone = ranks.filter(rank -> exited.get(rank));
        if (!gone.isEmpty() && causes.isEmpty()) {
            int rank = gone.iterator().nextInt();
            blame(Kind.DEATH, rank, Status.LEFT_EARLY, "exited with status 0, and a fence waits for it");
        }
    }

    void lost(int daemon, String what, String why) {
        String message = "the daemon on " + roll.host(daemon) + " (" + Roll.number(roll.ranksOf(daemon)) + ") " + what
                + (why.isEmpty() ? "" : ": " + why);
        causes.add(new Cause(Kind.LOST_DAEMON, daemon, Status.BROKEN, message));
    }

    void fail(Kind kind, int status, String message) {
        causes.add(new Cause(kind, 0, status, message));
    }

    private void blame(Kind kind, int rank, int status, String what) {
        causes.add(new Cause(kind, rank, status, roll.name(Ranks.of(rank)) + " " + what));
    }

    /** Returns the likeliest first cause so far. A daemon takes those that it started with it, so the lowest counts. */
    Optional<Cause> cause() {
        return causes.stream()
                .sorted(Comparator.<Cause, Kind>comparing(Cause::kind)
                        .thenComparingInt(cause -> cause.kind() == Kind.LOST_DAEMON ? cause.subject() : 0))
                .findFirst();
    }

    /** Returns the ranks that have not joined, once one has. */
    Ranks unjoined() {
        return joined.isEmpty() || joined.nextClearBit(0) >= roll.map().size()
                ? Ranks.of()
                : roll.ranks().filter(rank -> !joined.get(rank));
    }

    /** libpmix enters a host's ranks all at once. If some of the late ones have not even joined, it waits for those. */
    Ranks narrow(Ranks late) {
        Ranks outside = late.filter(rank -> !joined.get(rank));
        return usesPmix && !outside.isEmpty() ? outside : late;
    }
}
