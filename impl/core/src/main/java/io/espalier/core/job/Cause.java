package io.espalier.core.job;

/**
 * One failure of a job. Of those at the lowest level, the one with the lowest order is the job's cause.
 *
 * @param subject the rank or the host, or -1
 * @param code a status, a signal or an abort's code
 */
public record Cause(Reason reason, int subject, int code, String text, long order) {
    static final int DEATH = 4;

    /** What has happened. Lower levels bring about higher ones. */
    public enum Reason {
        LAUNCHER(0),
        LOST(1),
        HOST(2),
        TIMEOUT(3),
        EXIT(DEATH),
        SIGNAL(DEATH),
        /** The rank exited with 0, and did not finalize. */
        EARLY(DEATH),
        /** The rank exited with 0, and a fence waits for it. */
        MISSED(DEATH),
        ABORT(5);

        private final int level;

        Reason(int level) {
            this.level = level;
        }
    }

    int level() {
        return reason.level;
    }

    /** An exit status has eight bits, and an abort with 256 must not read as success. */
    int status() {
        return switch (reason) {
            case LOST -> 125;
            case SIGNAL -> 128 + code;
            case EARLY, MISSED -> 1;
            case ABORT -> code != 0 && (code & 0xFF) == 0 ? 1 : code & 0xFF;
            case LAUNCHER, HOST, TIMEOUT, EXIT -> code;
        };
    }
}
