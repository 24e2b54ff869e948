package io.espalier.cli;

/** The exit statuses that all commands share. */
final class Exit {
    static final int OK = 0;
    static final int VIOLATED = 1;
    static final int BAD_INPUT = 2;
    static final int NO_VERDICT = 3;

    private Exit() {}
}
