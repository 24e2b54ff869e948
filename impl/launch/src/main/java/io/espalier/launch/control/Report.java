package io.espalier.launch.control;

import io.espalier.core.Ranks;
import java.nio.ByteBuffer;

/** What a daemon tells the launcher. */
public sealed interface Report {
    /** A report as it travels. The first four kinds are of {@link Jobs#NO_WORLD}, and the next two may be. */
    record Sent(int world, Report report) {}

    /** A daemon that was started after the others runs, and waits to be let into the tree. */
    record Waiting(int host) implements Report {}

    /** The daemon of the host with this index has joined. */
    record Hello(int host) implements Report {}

    /**
     * The answer to {@link Order.Prepare}.
     *
     * @param pmixVersion empty if the host has no libpmix
     * @param pmixRevision what tells a standing tree whether a job's libpmix is newer, or 0
     * @param hardware the encoded topology, or empty if it was not wanted
     */
    record Ready(String pmixVersion, int pmixRevision, String hardware) implements Report {}

    /** A daemon did not start, or is gone. */
    record Lost(int host, String why) implements Report {}

    /** The job cannot go on. */
    record Failed(int status, String why) implements Report {}

    /** A line for standard error. */
    record Note(String text) implements Report {}

    /** The host's ranks run. */
    record Started() implements Report {}

    /** It gets the {@link Order.Answer} of that number. */
    record Ask(long number, int rank, Call call) implements Report {}

    /** The rank has begun to use PMI-1 or PMIx. */
    record Joined(int rank) implements Report {}

    record Finalized(int rank) implements Report {}

    /** These ranks of the host are in the job's fence, which libpmix has not passed on yet. */
    record Gathering(Ranks ranks) implements Report {}

    record Aborted(int rank, int code, String message) implements Report {}

    /** The signal is 0 if the rank exited by itself. */
    record Exited(int rank, int status, int signal) implements Report {}

    /** The subset has a fence, which the launcher is to watch, and to release with any of its worlds. */
    record Opened(Subset subset) implements Report {}

    /** The subset's fence has had its only round. */
    record Closed(Subset subset) implements Report {}

    /** A fence passed the job's timeout, which is fatal, or the one that its callers gave. */
    record TimedOut(Ranks blamed, boolean fatal) implements Report {}

    /** Whole lines of a rank, except at the end, for a prompt, or past the longest line. */
    record Output(int rank, boolean errors, ByteBuffer bytes) implements Report {
        /** How much a daemon may have sent that has not been written. */
        public static final int WINDOW = 256 << 10;

        private static final int OVERHEAD = 512;

        public int weight() {
            return OVERHEAD + bytes.remaining();
        }
    }

    /** Whether a process that the rank has left running still holds its output open. */
    record OutputHeld(int rank, boolean held) implements Report {}

    record InputWanted() implements Report {}

    /** All of the daemon's ranks have ended, and their output has been sent. */
    record Drained() implements Report {}

    record Cleaned() implements Report {}
}
