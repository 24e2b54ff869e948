/** Where the ranks of a job go. Start at {@link io.espalier.placement.Policy}. */
module io.espalier.placement {
    requires transitive io.espalier.core;
    requires java.xml;

    exports io.espalier.placement;
}
