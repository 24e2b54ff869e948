package io.espalier.suite;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.replay.Replay;
import io.espalier.kit.replay.Subject;

/** Replays one model in a JVM of its own, and prints the count. */
final class Replayer {
    private Replayer() {}

    public static void main(String[] arguments) {
        Model model = Models.named(arguments[0]);
        System.out.print(Replay.run(model, Subject.of(model)));
    }
}
