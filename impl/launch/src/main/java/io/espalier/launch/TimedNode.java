package io.espalier.launch;

import io.espalier.core.Shape;
import io.espalier.launch.control.Records;
import io.espalier.node.Gathered;
import io.espalier.node.Node;
import java.time.Duration;

/** One process of {@code espalier bench fence}. */
public final class TimedNode {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private TimedNode() {}

    public static void main(String[] arguments) throws Exception {
        TimedRounds.run(arguments, seat -> {
            Node node = Node.builder(seat.id(), seat.size())
                    .shape(Shape.parse(seat.shape()))
                    .root(seat.root())
                    .secret(Records.toArray(seat.secret()))
                    .transports("tcp")
                    .lossTimeout(TIMEOUT)
                    .start();
            return data -> {
                Gathered all = node.allgather(data, TIMEOUT).join();
                return member -> all.view(member);
            };
        });
    }
}
