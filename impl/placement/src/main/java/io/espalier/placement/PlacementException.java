package io.espalier.placement;

/** A request to {@linkplain Policy#place place} ranks is well formed, but these hosts cannot meet it. */
public final class PlacementException extends RuntimeException {
    static final String NOT_ENOUGH_SLOTS = "not-enough-slots";
    static final String OVERLOAD = "overload";
    static final String PPR_TOO_LARGE = "ppr-too-large";
    static final String FAILED_TO_MAP = "failed-to-map";
    static final String NO_TOPOLOGY = "no-topology";

    private static final long serialVersionUID = 1;

    private final String reason;

    PlacementException(String reason, String message) {
        super(message);
        this.reason = reason;
    }

    /**
     * Returns {@code "not-enough-slots"}, {@code "overload"} (more ranks than CPUs to bind them to), {@code
     * "ppr-too-large"}, {@code "failed-to-map"} or {@code "no-topology"}. More reasons may be added.
     */
    public String reason() {
        return reason;
    }
}
