package io.espalier.launch.control;

import java.util.List;

/** What the launcher tells a job's client. A job's worlds are counted from 1 here. */
public sealed interface ToClient {
    /** It comes before any output. */
    record Accepted(OutputSettings output) implements ToClient {}

    /** Make the files of a world's ranks, and say {@link FromClient.Expecting}. */
    record Expect(int world, int ranks) implements ToClient {}

    /** Signals can be passed on from now. */
    record Launched() implements ToClient {}

    /** Its receipt is to be sent back once it is written. */
    record Output(int world, Report.Output piece, FromClient.Written receipt) implements ToClient {}

    /** A line for standard error. */
    record Note(String text) implements ToClient {}

    record InputWanted() implements ToClient {}

    record End(int status) implements ToClient {}

    /** The answer to {@link FromClient.Survey}. */
    record Listing(List<ListedHost> hosts, List<ListedJob> jobs) implements ToClient {}

    record ListedHost(String name, String state, int slots, int free) {}

    record ListedJob(int number, String state, int ranks, String hosts, String command) {}
}
