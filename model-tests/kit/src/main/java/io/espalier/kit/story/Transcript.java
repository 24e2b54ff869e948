package io.espalier.kit.story;

import io.espalier.core.Ranks;
import io.espalier.kit.sim.Script;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes a {@link Story} of a run of driven programs, whose messages are known only by their labels. */
public final class Transcript {
    private final Narrator narrator = new Narrator();

    /** One message that a step sent. */
    public record Sent(long number, int to, String label) {}

    public void say(int node, String text) {
        narrator.say(node, text);
    }

    public void crash(int node) {
        narrator.crash(node);
    }

    public void freeze(int node, boolean frozen) {
        narrator.freeze(node, frozen);
    }

    public void lose(Ranks nodes) {
        narrator.lose(nodes.stream().boxed().toList());
    }

    /** What has happened since the last such call is left out, if it only repeats an earlier stretch. */
    public void endChapter() {
        narrator.endChapter();
    }

    /** {@code arrived} is the number of the message that the step takes in, or else 0. */
    public void step(int node, String cause, long arrived, List<String> effects, List<Sent> sent) {
        Map<String, Ranks> targets = new LinkedHashMap<>();
        sent.forEach(message -> targets.merge(message.label(), Ranks.of(message.to()), Ranks::union));
        List<String> phrases = new ArrayList<>(effects);
        targets.forEach((label, nodes) -> phrases.add("sends " + label + " to " + nodes));
        narrator.exchange(node, "node " + node + " " + cause, String.join("; ", phrases), arrived, sent);
    }

    /** If {@code failed}, the last step is the one at fault. */
    public Story finish(String title, Script script, String verdict, boolean failed) {
        return narrator.finish(
                title, verdict, script.notes(), script.setup().layout().tree(), failed);
    }
}
