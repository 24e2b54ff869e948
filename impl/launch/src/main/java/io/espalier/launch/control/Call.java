package io.espalier.launch.control;

import java.nio.ByteBuffer;
import java.util.List;

/** What a rank asks of the launcher. Each has one {@link Reply}. All strings are raw. */
public sealed interface Call {
    /**
     * A name and its value.
     *
     * @param type as PMIx numbers them
     * @param world and {@code rank} are the publisher's
     */
    record Entry(String key, int type, ByteBuffer value, int world, int rank) {
        public static final int TEXT = 3;
    }

    /**
     * Publishes all of the entries, or none.
     *
     * @param once whether the first look-up takes them away
     * @param shared whether other jobs can look them up
     */
    record Publish(List<Entry> entries, boolean once, boolean shared) implements Call {}

    /**
     * Finds those of the keys that are published.
     *
     * @param awaited how many of them to wait for
     * @param timeoutMillis 0 for none
     */
    record Lookup(List<String> keys, int awaited, long timeoutMillis) implements Call {}

    /** With no keys, it takes away all that the rank has published. */
    record Unpublish(List<String> keys) implements Call {}

    /**
     * One program of a spawn.
     *
     * @param program its directory may be relative to its parent's, or empty
     * @param hosts a list as for {@code -H}, or empty for any
     */
    record App(Program program, int ranks, String hosts) {}

    /** Starts a world, whose key store has these entries of the form {@code KEY=VALUE} from the start. */
    record Spawn(List<App> apps, List<String> keys) implements Call {}

    record Describe(int world) implements Call {}
}
