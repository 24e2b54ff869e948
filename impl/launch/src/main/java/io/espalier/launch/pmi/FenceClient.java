package io.espalier.launch.pmi;

import io.espalier.core.Ranks;
import java.io.IOException;
import java.util.Optional;

/** A rank's side of some launcher's PMI. An {@link IOException} means that the conversation cannot go on. */
public interface FenceClient {
    int rank();

    int size();

    /** Returns the protocol's name and version, for people. */
    String protocol();

    /** Returns whether a fence can be among some of the ranks, and can have a timeout. */
    boolean hasFenceOptions();

    /** Hands the launcher a value of letters and digits, under a key that this rank has not used before. */
    void put(String key, String value) throws IOException;

    /**
     * Waits for the members, and returns the launcher's error if there is one.
     *
     * @param collect whether the members' values are to be exchanged
     * @param timeoutSeconds 0 for none
     */
    Optional<String> fence(Ranks members, boolean collect, int timeoutSeconds) throws IOException;

    /** Returns what the last fence brought of a rank's value, which was put with this length. */
    Optional<String> get(int owner, String key, int length) throws IOException;

    void finish() throws IOException;
}
