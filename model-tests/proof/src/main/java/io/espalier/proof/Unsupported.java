package io.espalier.proof;

import org.checkerframework.checker.nullness.qual.Nullable;
import tla2sany.semantic.SemanticNode;

/** The module says something that cannot be translated faithfully. */
final class Unsupported extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unsupported(String problem) {
        super(problem);
    }

    private Unsupported(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Returns this error with its place in the module, unless it has a more exact one already. */
    Unsupported at(SemanticNode node) {
        return getCause() != null ? this : new Unsupported(node.getLocation() + ": " + getMessage(), this);
    }
}
