package io.espalier.launch.local;

import io.espalier.core.Shape;
import io.espalier.launch.control.Records;
import io.espalier.node.Gathered;
import io.espalier.node.Node;
import java.time.Duration;

/** One process of {@code espalier bench fence}. */
public final class TimedNode {
    public static final Duration TIMEOUT = Duration.ofMinutes(2);

    private TimedNode() {}

    public static void main(String[] arguments) throws Exception {
        TimedRounds.run(arguments, participant -> {
            Node node = start(participant);
            return new TimedRounds.Joined(node.rootAddress().getPort(), data -> {
                Gathered all = node.allgather(data, TIMEOUT).join();
                return member -> all.view(member);
            });
        });
    }

    public static Node start(TimedRounds.Participant participant) {
        return Node.builder(participant.id(), participant.size())
                .shape(Shape.parse(participant.shape()))
                .root(participant.root())
                .secret(Records.toArray(participant.secret()))
                .transports("tcp")
                .logLevel(System.Logger.Level.WARNING)
                .lossTimeout(TIMEOUT)
                .start();
    }
}
