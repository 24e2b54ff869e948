/** Fences, messages and broadcasts between processes. Start at {@link io.espalier.node.Node}. */
@SuppressWarnings("module") // The launcher is built later.
module io.espalier.node {
    requires transitive io.espalier.core;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;

    exports io.espalier.node;
    exports io.espalier.node.select;
    exports io.espalier.node.time to
            io.espalier.launch;
}
