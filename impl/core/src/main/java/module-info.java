/** Espalier's protocols as state machines. Users need only the value types in {@code io.espalier.core}. */
@SuppressWarnings("module") // The modules that are exported to are built after this one.
module io.espalier.core {
    requires static transitive org.checkerframework.checker.qual;

    exports io.espalier.core;
    exports io.espalier.core.broadcast to
            io.espalier.node,
            io.espalier.kit;
    exports io.espalier.core.codec to
            io.espalier.kit;
    exports io.espalier.core.routing to
            io.espalier.node,
            io.espalier.kit;
    exports io.espalier.core.node to
            io.espalier.node,
            io.espalier.kit;
    exports io.espalier.core.fence to
            io.espalier.node,
            io.espalier.kit;
    exports io.espalier.core.flow to
            io.espalier.node,
            io.espalier.kit;
    exports io.espalier.core.job to
            io.espalier.launch,
            io.espalier.kit;
    exports io.espalier.core.machine to
            io.espalier.launch,
            io.espalier.node,
            io.espalier.kit;
    exports io.espalier.core.term to
            io.espalier.node,
            io.espalier.kit;
    exports io.espalier.core.membership to
            io.espalier.node,
            io.espalier.kit;
}
