/** Starts daemons and ranks, and serves them PMI-1 and PMIx. It has no public API: the espalier command is its interface. */
module io.espalier.launch {
    requires com.sun.jna;
    requires io.espalier.node;
    requires io.espalier.placement;
    requires java.logging;
    requires jdk.net;
}
