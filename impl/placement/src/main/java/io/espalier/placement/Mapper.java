package io.espalier.placement;

/** What a {@link Policy} has been told. */
interface Mapper {
    /** {@code ranks} may be {@link Cluster#ALL_THAT_FIT}. */
    Placement place(Cluster cluster, int ranks, boolean oversubscribe);
}
