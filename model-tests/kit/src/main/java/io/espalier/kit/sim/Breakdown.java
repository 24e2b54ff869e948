package io.espalier.kit.sim;

/** A program has hung, flooded, exited or printed nonsense, so there is no verdict on it. */
public final class Breakdown extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String what;
    private final String errors;
    private final Kind kind;

    /** A shorter run must break down in the same way to count as the same failure. */
    public enum Kind {
        EXIT,
        WRONG_OUTPUT,
        /** A hang or a flood, which takes too long to be tried again and again. */
        NO_END
    }

    public Breakdown(String what) {
        this(Kind.NO_END, what);
    }

    public Breakdown(Kind kind, String what) {
        this(kind, what, "");
    }

    public Breakdown(Kind kind, String what, String errors) {
        super(what, null, false, false);
        this.kind = kind;
        this.what = what;
        this.errors = errors;
    }

    public Kind kind() {
        return kind;
    }

    public String what() {
        return what;
    }

    /** Returns the end of its standard error. */
    public String errors() {
        return errors;
    }
}
