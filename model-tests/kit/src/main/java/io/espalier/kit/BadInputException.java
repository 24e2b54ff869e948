package io.espalier.kit;

/** A user's file or request cannot be understood. The message says why, and is fit to be shown alone. */
public final class BadInputException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public BadInputException(String message) {
        super(message);
    }
}
