package io.espalier.launch.control;

import java.nio.ByteBuffer;
import java.util.List;

/** What a client tells the launcher. */
public sealed interface FromClient {
    /**
     * The first word of a client that has a job. All strings are raw.
     *
     * @param words its command line, from {@code run} on
     * @param prompts whether its input and output are a terminal
     */
    record Submit(List<String> words, List<String> environment, String directory, long process, boolean prompts)
            implements FromClient {}

    /** The only word of a client that wants the hosts and the jobs. */
    record Survey() implements FromClient {}

    record Expecting() implements FromClient {}

    /** This world's number is the tree's. */
    record Written(int world, int host, int weight) implements FromClient {}

    record Input(ByteBuffer bytes) implements FromClient {}

    record Signal(int number) implements FromClient {}

    record Suspend(boolean suspended) implements FromClient {}

    /** The client cannot do its part. With an empty reason, the job ends without a word. */
    record Failed(int status, String why) implements FromClient {}

    record Interrupt() implements FromClient {}
}
