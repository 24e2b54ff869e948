package io.espalier.kit.sim;

/** A run broke a guarantee. */
public final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String property;
    private final String reason;

    private final boolean ofProgress;

    public Violation(String property, String reason) {
        this(property, reason, false);
    }

    private Violation(String property, String reason, boolean ofProgress) {
        // Shrinking meets thousands, and the story says more than a stack would.
        super(property + ": " + reason, null, false, false);
        this.property = property;
        this.reason = reason;
        this.ofProgress = ofProgress;
    }

    /** Returns the violation of something that never happens, for which no one step is to blame. */
    public static Violation stuck(String property, String reason) {
        return new Violation(property, reason, true);
    }

    public boolean isOfProgress() {
        return ofProgress;
    }

    /** Returns the guarantee's name. */
    public String property() {
        return property;
    }

    public String reason() {
        return reason;
    }
}
