package io.espalier.launch.control;

/** The exit statuses that are not a rank's own. They follow the shell and {@code timeout}. */
public final class Status {
    public static final int NO_ROOM = 1;
    public static final int BAD_INPUT = 2;
    public static final int TIMED_OUT = 124;
    public static final int BROKEN = 125;
    public static final int CANNOT_EXECUTE = 126;
    public static final int NOT_FOUND = 127;
    public static final int NO_READER = 141;

    private Status() {}
}
