package io.espalier.kit.sim;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.kit.sim.Recipe.Feature;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Makes up a run's steps one at a time, looking at what is in flight. */
final class Chooser {
    private static final int LARGE_BYTES = Script.RESULT_LIMIT / 2;
    private static final int STEPS_PER_LOSS = 40;

    private final Recipe recipe;
    private final Simulator simulator;
    private final World world;
    private final Random random;

    /** Each verb as often as its weight. */
    private final List<Verb> urn = new ArrayList<>();

    /** With DELAY, messages to this node wait until another is picked. */
    private int slow = -1;

    private int step;

    Chooser(Recipe recipe, Simulator simulator, Random random) {
        this.recipe = recipe;
        this.simulator = simulator;
        this.world = simulator.world;
        this.random = random;
    }

    void run() {
        fillUrn();
        int last = recipe.length();
        for (step = 0; step < last; step++) {
            int inFlight = world.network.inFlight.size();
            boolean delivers = inFlight > 0 && random.nextInt(10) < (inFlight > recipe.nodes() ? 9 : 7);
            choose(delivers ? Verb.DELIVER : urn.get(random.nextInt(urn.size())));
            if (world.isGone(Tree.ROOT)) {
                last = Math.min(last, step + STEPS_PER_LOSS);
            }
        }
    }

    /** Two losses may come at once, and more only as the run goes on, or a long run would soon have no nodes left. */
    private boolean mayLose() {
        int lost = world.crashed.cardinality() + world.declaredLost().size();
        return lost < 2 + 2 * step / Math.max(STEPS_PER_LOSS, recipe.length());
    }

    private void fillUrn() {
        add(3, Verb.TICK);
        for (Feature feature : Feature.values()) {
            if (!has(feature)) {
                continue;
            }
            switch (feature) {
                case FENCE -> add(30, Verb.ENTER);
                case JOBS -> {
                    add(20, Verb.ENTER);
                    add(4, Verb.LAUNCH);
                }
                case RELEASE -> add(1, Verb.RELEASE);
                case MESSAGES -> add(8, Verb.SEND);
                case BROADCASTS -> add(4, Verb.BROADCAST);
                case GROWTH -> add(3, Verb.GROW);
                case ABORTING -> add(1, Verb.HURRY);
                case DROP -> add(6, Verb.DROP);
                case DUPLICATE -> add(8, Verb.DUPLICATE);
                case DELAY -> add(4, Verb.DELAY);
                case PARTITION -> add(1, Verb.PARTITION, Verb.HEAL, Verb.HEAL);
                case CRASH -> add(1, Verb.CRASH, Verb.SUSPECT, Verb.SUSPECT);
                case FREEZE -> add(1, Verb.FREEZE, Verb.THAW, Verb.THAW, Verb.SUSPECT);
                case LEAVE -> add(1, Verb.LEAVE);
                case SUSPECT -> add(2, Verb.SUSPECT);
                case TIMEOUT -> add(3, Verb.DEADLINE, Verb.EXPIRE, Verb.CONCLUDE);
                case CANCEL -> add(2, Verb.CANCEL);
                case REORDER, OVERFLOW -> {}
            }
        }
    }

    private void add(int weight, Verb... verbs) {
        for (int copies = 0; copies < weight; copies++) {
            urn.addAll(List.of(verbs));
        }
    }

    private boolean has(Feature feature) {
        return recipe.features().contains(feature);
    }

    private void choose(Verb verb) {
        int node = random.nextInt(recipe.nodes());
        switch (verb) {
            case DELIVER, DROP, DUPLICATE, DELAY -> move(verb);
            case PARTITION -> take(verb, node, random.nextInt(recipe.nodes()));
            case HEAL, HURRY -> take(verb);
            case CRASH, LEAVE -> {
                // Losing the root ends all that there is to test, so it is rare.
                if (mayLose() && (node > 0 || random.nextInt(recipe.length()) < STEPS_PER_LOSS)) {
                    take(verb, node);
                }
            }
            case THAW -> take(verb, Math.max(0, world.frozen.nextSetBit(0)));
            case FREEZE, TICK, BROADCAST -> take(verb, node);
            case SUSPECT -> suspect(node);
            case ENTER, CANCEL, DEADLINE, EXPIRE -> call(verb);
            case CONCLUDE -> take(verb, random.nextInt(recipe.groups().size() + 1));
            case LAUNCH -> launch(node);
            case RELEASE -> take(verb, node, 1 + random.nextInt(recipe.groups().size() + 1));
            // Half go the same way, so that a stream has several letters in flight.
            case SEND -> {
                boolean usual = random.nextBoolean();
                take(verb, usual ? world.size() - 1 : node, usual ? world.size() / 3 : random.nextInt(recipe.nodes()));
            }
            case GROW -> take(verb, node + 1);
            case WAIT, STALL, TIMEOUT, BUILTIN -> throw new IllegalArgumentException("the core has no clock");
        }
    }

    private void take(Verb verb, Integer... numbers) {
        simulator.take(Action.of(verb, numbers));
    }

    private void move(Verb verb) {
        List<Network.Packet> inFlight = world.network.inFlight;
        if (inFlight.isEmpty()) {
            return;
        }
        int index = verb == Verb.DELIVER && !has(Feature.REORDER) ? 0 : random.nextInt(inFlight.size());
        if (verb == Verb.DELAY) {
            slow = random.nextBoolean() ? inFlight.get(index).to() : -1;
        }
        while (verb == Verb.DELIVER
                && (inFlight.get(index).to() == slow
                        || world.frozen.get(inFlight.get(index).to()))) {
            if (++index == inFlight.size()) {
                return;
            }
        }
        simulator.take(world.network.name(verb, index));
    }

    private void suspect(int node) {
        Ranks suspects = world.daemon(node)
                .membership()
                .watched()
                .filter(peer -> world.isGone(peer)
                        || (peer > 0 && mayLose() && (world.frozen.get(peer) || has(Feature.SUSPECT))));
        if (!suspects.isEmpty()) {
            take(Verb.SUSPECT, node, suspects.stream().toArray()[random.nextInt(suspects.size())]);
        }
    }

    private void launch(int node) {
        if (!recipe.groups().isEmpty()) {
            int index = random.nextInt(recipe.groups().size());
            List<Integer> numbers = new ArrayList<>(List.of(node, index + 1));
            numbers.addAll(recipe.groups().get(index));
            simulator.take(new Action(Verb.LAUNCH, "", numbers));
        }
    }

    private void call(Verb verb) {
        List<FenceLog> logs = List.copyOf(world.fences.values());
        int first = has(Feature.FENCE) || logs.size() == 1 ? 0 : 1;
        FenceLog log = logs.get(first + random.nextInt(logs.size() - first));
        int member = random.nextInt(log.roster.size());
        // The next member for whom the step means something, if there is one.
        for (int left = log.roster.size(); left > 0 && log.isWaiting(member) == (verb == Verb.ENTER); left--) {
            member = (member + 1) % log.roster.size();
        }
        int last = verb == Verb.ENTER ? payloadBytes() : random.nextInt(8) == 0 ? 1 : 0;
        take(verb, log.roster.home(member), log.group.job(), member, last);
    }

    private int payloadBytes() {
        return has(Feature.OVERFLOW) && random.nextInt(3) == 0
                ? LARGE_BYTES
                : random.nextInt(4) == 0 ? 0 : Integer.BYTES;
    }
}
