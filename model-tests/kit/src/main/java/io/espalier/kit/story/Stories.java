package io.espalier.kit.story;

import static io.espalier.kit.story.Story.NONE;

import io.espalier.core.Shape;
import io.espalier.core.daemon.Step;
import io.espalier.core.machine.Terms;
import io.espalier.kit.Rejection;
import io.espalier.kit.Term;
import io.espalier.kit.history.Happening;
import io.espalier.kit.history.History;
import io.espalier.kit.sim.Action;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Violation;
import io.espalier.kit.trace.Event;
import io.espalier.kit.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The stories of schedules, histories and traces. {@link Counterexamples} has TLC's. */
public final class Stories {
    private Stories() {}

    /** One run of a schedule, with its story. */
    public record Told(Simulator.Result result, Story story) {}

    public static Story of(String title, Script script) {
        return told(title, script).story();
    }

    public static Told told(String title, Script script) {
        Narrator narrator = new Narrator();
        Simulator.Result result = Simulator.run(script, new Observer() {
            @Override
            public void action(Action action) {
                tell(narrator, action);
            }

            @Override
            public void healing() {
                narrator.thawAll();
                narrator.say(Story.NONE, "the schedule is over, and the network heals");
                narrator.endChapter();
            }

            @Override
            public void heartbeat() {
                narrator.endChapter();
            }

            @Override
            public void step(Step step) {
                narrator.step(
                        step.node(),
                        (int) step.group(),
                        new Term(Terms.of(step.input())),
                        new Term(Terms.of(step.effects())).elements());
            }
        });
        Optional<Violation> violation = result.violation();
        violation
                .filter(Violation::isOfProgress)
                .ifPresent(stuck -> narrator.say(NONE, "nothing more comes of any timer or message"));
        String verdict =
                violation.map(broken -> "Violated " + broken.getMessage() + ".").orElse("Every guarantee held.");
        return new Told(
                result,
                narrator.finish(
                        title, verdict, script.notes(), script.setup().layout().tree(), violation.isPresent()));
    }

    /** The other verbs show in the steps that they cause. */
    private static void tell(Narrator narrator, Action action) {
        int node = action.at(0);
        String message = "a " + action.kind() + " from " + node + " to " + action.at(1);
        switch (action.verb()) {
            case DROP -> {
                narrator.drop(node, action.at(1), action.kind(), action.at(2));
                narrator.say(NONE, "the network loses " + message);
            }
            case DUPLICATE -> narrator.say(NONE, "the network copies " + message);
            case PARTITION -> narrator.say(NONE, "the network cuts off " + action.numbers());
            case HEAL -> narrator.say(NONE, "the partition ends");
            case CRASH -> narrator.crash(node);
            case FREEZE, THAW -> narrator.freeze(node, action.verb() == Action.Verb.FREEZE);
            default -> {}
        }
    }

    /** A history has no messages, so its story has only what each node's callers saw. */
    public static Story of(String title, History.Finding finding, Optional<Rejection> rejection) {
        List<Happening> events = new ArrayList<>(finding.accepted());
        finding.objection().ifPresent(objection -> {
            // What is owed for an accepted event shows only at the end.
            if (!events.contains(objection.at())) {
                events.add(objection.at());
            }
        });
        int last = events.stream().mapToInt(Happening::node).max().orElse(0);
        boolean hasLanes = last < Trace.MOST_NODES;
        Narrator narrator = new Narrator();
        events.forEach(event -> narrator.say(
                hasLanes ? event.node() : NONE,
                event.sentence() + " (line " + event.place().line() + ")"));
        if (finding.objection().isPresent()
                && events.size() == finding.accepted().size()) {
            narrator.say(NONE, "the history ends");
        }
        String verdict = rejection.map(Rejection::explain).orElse("The spec accepts all " + events.size() + " events.");
        return narrator.finish(
                title, verdict, List.of(), Shape.flat().tree(hasLanes ? last + 1 : 1), rejection.isPresent());
    }

    /** A rejected trace's story ends at the rejected line. */
    public static Story of(String title, Trace trace, Optional<Rejection> rejection) {
        Narrator narrator = new Narrator();
        for (Event event : trace.inCausalOrder()) {
            try {
                narrator.step(
                        event.node(),
                        event.group(),
                        event.input(),
                        event.effects().elements());
            } catch (IllegalArgumentException e) {
                narrator.say(event.node(), "node " + event.node() + " takes a step that cannot be read");
            }
            if (rejection.filter(at -> at.place().equals(event.place())).isPresent()) {
                if (event.protocol().equals("gate")) {
                    narrator.say(
                            event.node(),
                            "node " + event.node() + "'s gate takes '"
                                    + event.input().kind() + "'");
                }
                break;
            }
        }
        String verdict = rejection
                .map(Rejection::explain)
                .orElse("The spec accepts all " + trace.events().size() + " steps.");
        return narrator.finish(title, verdict, List.of(), trace.setup().layout().tree(), rejection.isPresent());
    }
}
