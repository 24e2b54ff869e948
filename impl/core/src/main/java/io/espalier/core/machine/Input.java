package io.espalier.core.machine;

/** One thing that happens to a {@link Machine}. Each protocol adds inputs of its own to these. */
public interface Input extends Tagged {
    /** A message has arrived. The transport vouches for the sender. */
    record Receive(int from, Message message) implements Input {}

    /** The periodic timer, from which all retransmission starts. */
    record Tick() implements Input {}
}
