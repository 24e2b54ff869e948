package io.espalier.core.routing;

/** What kind of process is routing. */
public enum Role {
    /** Daemon 0, the root of its family's tree. */
    HEAD,
    /** Any other daemon. */
    DAEMON,
    /** A process of a job, which speaks only to its own daemon. */
    APPLICATION,
    /** A process outside the tree, such as a debugger. */
    TOOL
}
