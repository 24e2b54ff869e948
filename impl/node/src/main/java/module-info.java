/** Fences, messages and broadcasts between processes. Start at {@link io.espalier.node.Node}. */
@SuppressWarnings("module") // The launcher and the kit are built later.
module io.espalier.node {
    requires transitive io.espalier.core;
    requires jdk.jfr;

    exports io.espalier.node;
    exports io.espalier.node.select;
    exports io.espalier.node.runtime to
            io.espalier.kit;
    exports io.espalier.node.net to
            io.espalier.kit;
    exports io.espalier.node.wire to
            io.espalier.kit;
    exports io.espalier.node.time to
            io.espalier.launch;
}
