package io.espalier.node;

/** No decision reached this node in time. The round may have completed elsewhere, or been aborted. */
public final class FenceUnknownException extends FenceException {
    private static final long serialVersionUID = 1;

    FenceUnknownException(long round, String why) {
        super(round, "has an unknown outcome: " + why);
    }
}
