package io.espalier.core;

/** A look-up in a node map or process map has no answer, or bytes are not a map. */
public final class MapException extends IllegalArgumentException {
    /** No job of that number is running. */
    public static final String UNKNOWN_JOB = "unknown job";

    /** The job has no process of that rank. */
    public static final String RANK_OUT_OF_RANGE = "rank out of range";

    /** The map has no node of that index. */
    public static final String NODE_OUT_OF_RANGE = "node out of range";

    /** The name is not of a daemon of this family. */
    public static final String FOREIGN_DAEMON = "foreign daemon";

    /** A process is placed on a node that has no daemon. */
    public static final String NO_DAEMON = "no daemon";

    /** The bytes are cut short, damaged, or of a later format. */
    public static final String MALFORMED = "malformed";

    private static final long serialVersionUID = 1;

    private final String reason;

    /** Creates the exception for one of this class's reasons. */
    public MapException(String reason, String detail) {
        super(reason + ": " + detail);
        this.reason = reason;
    }

    /** Returns one of this class's constants. More may be added. */
    public String reason() {
        return reason;
    }
}
