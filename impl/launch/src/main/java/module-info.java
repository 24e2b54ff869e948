/** Starts and supervises the processes of a tree. It has no public API: the espalier command is its interface. */
module io.espalier.launch {
    requires io.espalier.node;
}
