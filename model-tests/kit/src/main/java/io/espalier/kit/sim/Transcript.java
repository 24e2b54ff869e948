package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Terms;
import io.espalier.core.node.Step;
import io.espalier.kit.Term;
import io.espalier.kit.report.Timeline;
import io.espalier.kit.report.TimelineBuilder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes a {@link Timeline} of a run. */
public final class Transcript implements Observer {
    private final TimelineBuilder builder = new TimelineBuilder();

    /** The timeline has a lane only for each of the first family's nodes. */
    private final int lanes;

    private final boolean hasPrograms;

    /** A named tree tells its own story, as its steps have ids where the lanes have indices. */
    private final boolean isNamed;

    public Transcript(Script script) {
        this.lanes = script.setup().maxSize();
        this.isNamed = script.setup().isNamed();
        this.hasPrograms = script.programSeed().isPresent();
    }

    /** The other verbs show in the steps that they cause. */
    @Override
    public void action(Action action, String message) {
        int node = action.at(0);
        String link = " from " + node + " to " + action.at(1);
        switch (action.verb()) {
            case DROP -> {
                builder.drop(node, action.at(1), action.kind(), action.at(2));
                say(Timeline.NONE, "the network loses " + message + link);
            }
            case DUPLICATE -> say(Timeline.NONE, "the network copies " + message + link);
            case PARTITION -> say(Timeline.NONE, "the network cuts off " + action.nodes());
            case CUT -> say(Timeline.NONE, "the network begins to lose all" + link);
            case SLOW -> say(Timeline.NONE, "messages" + link + " now take " + action.at(2) + " ms");
            case OUTAGE -> say(Timeline.NONE, "for " + action.at(1) + " ms the network loses all to and from " + node);
            case CLOCK -> say(Timeline.NONE, "the clock moves on to " + 1000L * action.at(0) + " ms");
            case HEAL -> say(Timeline.NONE, "the links are sound again");
            case CRASH -> setDown(node, true, "crashes");
            case RESTART -> setDown(node, false, "starts again, as a new process");
            case FREEZE -> setDown(node, true, "freezes");
            case THAW -> setDown(node, false, "thaws");
            case PAUSE -> say(node, "node " + node + "'s callbacks are held up");
            case RESUME -> say(node, "node " + node + "'s callbacks go on");
            case WAIT, STALL -> {
                if (action.at(0) > 0) {
                    boolean stalls = action.verb() == Action.Verb.STALL;
                    say(
                            Timeline.NONE,
                            action.at(0) + " ms begin to pass" + (stalls ? ", in which no message arrives" : ""));
                }
            }
            default -> {}
        }
    }

    private void setDown(int node, boolean down, String verb) {
        if (node < lanes) {
            builder.setDown(node, down);
        }
        say(node, "node " + node + " " + verb);
    }

    @Override
    public void healing(Set<Fault> struck) {
        if (!hasPrograms) {
            say(Timeline.NONE, "the schedule is over" + (struck.isEmpty() ? "" : ", and the network heals"));
        } else if (struck.stream().anyMatch(fault -> fault.silences())) {
            say(Timeline.NONE, "the faults stop");
        }
        builder.endChapter();
    }

    @Override
    public void timePassed() {
        builder.endChapter();
    }

    @Override
    public void step(Step step) {
        if (isNamed) {
            return;
        }
        builder.step(
                step.node(),
                (int) step.group(),
                new Term(Terms.of(step.input())),
                new Term(Terms.of(step.effects())).elements());
    }

    @Override
    public void exchange(int node, String cause, long arrived, List<String> effects, List<Sent> sent) {
        Map<String, Ranks> targets = new LinkedHashMap<>();
        sent.forEach(message -> targets.merge(message.label(), Ranks.of(message.to()), Ranks::union));
        List<String> phrases = new ArrayList<>(effects);
        targets.forEach((label, nodes) -> phrases.add("sends " + label + " to " + nodes));
        builder.exchange(node, "node " + node + " " + cause, String.join("; ", phrases), arrived);
        sent.forEach(message -> builder.sent(message.number(), message.to(), message.label()));
    }

    @Override
    public void say(int node, String text) {
        builder.say(node < lanes ? node : Timeline.NONE, text);
    }

    @Override
    public void lose(Ranks nodes) {
        builder.lose(nodes.stream().boxed().toList());
    }

    /** If {@code failed}, the last step is the one at fault. */
    public Timeline finish(String title, Script script, String verdict, boolean failed) {
        return builder.finish(
                title, verdict, script.notes(), script.setup().layout().tree(), failed);
    }
}
