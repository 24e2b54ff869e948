package io.espalier.kit.sim;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.core.routing.Routing.Option;
import io.espalier.kit.BadInputException;
import io.espalier.kit.TextFiles;
import io.espalier.kit.sim.Action.Verb;
import io.espalier.node.wire.Wire;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;

/**
 * A schedule and its text, in the format of docs/fuzzing.md. The notes are its comments.
 *
 * @param programSeed what users' programs draw their random numbers from, if the schedule is for such programs
 */
public record Script(Topology topology, OptionalInt programSeed, List<Action> actions, List<String> notes) {
    public static final int MOST_NODES = 256;
    public static final int MOST_STEPS = 100_000;
    public static final int HIGHEST_SEED = 999_999_999;
    public static final int MOST_PAYLOAD_BYTES = 16 << 20;
    public static final int MOST_ROUNDS = 1_000_000;

    /** Of a step's numbers that have no bound of their own. */
    public static final int HIGHEST_NUMBER = 4095;

    static final int LONGEST_TIME = 999_999_999;

    public static final int MOST_STANDBYS = 64;
    private static final int MOST_FAMILIES = 4;
    private static final String FORMAT = "espalier-schedule";
    private static final int VERSION = 1;
    private static final int MOST_BYTES = 16 << 20;
    private static final List<String> SETTINGS = List.of(
            "nodes",
            "max-size",
            "shape",
            "decisions",
            "routing",
            "window",
            "window-bytes",
            "hold",
            "inbox",
            "families",
            "standbys",
            "program");
    static final Set<String> KINDS = Set.of(
            Action.ANY,
            "beat",
            "suspicion",
            "view",
            "contribution",
            "report",
            "poll",
            "decision",
            "letter",
            "probe",
            "receipt",
            "noroute",
            "cast",
            "query",
            "ack",
            "mark",
            "echo",
            "closing",
            "ready",
            "prepare",
            "promise",
            "accept",
            "accepted",
            "install",
            "application",
            "standing",
            "resume",
            "missed",
            "news",
            "table",
            "stable");

    static final Map<String, Routing> ROUTINGS = Map.of(
            "tree", Routing.TREE,
            "off", Routing.TREE.with(Option.OFF, true),
            "head", Routing.TREE.with(Option.DIRECT_TO_HEAD, true),
            "daemons", Routing.TREE.withConnectionLimit(MOST_NODES + 1));

    public static Script of(Topology topology, List<Action> actions) {
        return new Script(topology, OptionalInt.empty(), actions, List.of());
    }

    /** Returns the first family's. */
    public Setup setup() {
        return topology.setup();
    }

    Script with(Topology other, List<Action> steps) {
        return new Script(other, programSeed, steps, List.of());
    }

    public Script withNote(String note) {
        return new Script(topology, programSeed, actions, note.lines().toList());
    }

    public String text() {
        Setup setup = setup();
        List<String> lines = new ArrayList<>(List.of(FORMAT + " " + VERSION));
        notes.forEach(note -> lines.add("# " + note));
        lines.add("nodes " + setup.size());
        lines.add("max-size " + setup.maxSize());
        lines.add("shape " + setup.shape());
        lines.add("decisions " + setup.release());
        ROUTINGS.forEach((name, routing) -> {
            if (routing.equals(setup.routing())) {
                lines.add("routing " + name);
            }
        });
        lines.add("window " + setup.window());
        if (setup.windowBytes() != Setup.WINDOW_BYTES) {
            lines.add("window-bytes " + setup.windowBytes());
        }
        lines.add("hold " + setup.holdLimit());
        if (topology.inboxLimit() != Topology.INBOX_LIMIT) {
            lines.add("inbox " + topology.inboxLimit());
        }
        if (topology.families() > 1) {
            lines.add("families " + topology.families());
        }
        if (setup.isNamed()) {
            lines.add("standbys " + setup.standbys());
        }
        programSeed.ifPresent(seed -> lines.add("program " + seed));
        lines.add("");
        actions.forEach(action -> lines.add(action.text()));
        return String.join("\n", lines) + "\n";
    }

    public static Script read(Path file) {
        return parse(file.toString(), TextFiles.read(file, MOST_BYTES));
    }

    /** Throws a {@link BadInputException} that names the source and line. */
    public static Script parse(String source, String text) {
        Reader reader = new Reader();
        List<String> lines = text.replace("\uFEFF", "").lines().toList();
        for (int index = 0; index < lines.size(); index++) {
            try {
                reader.take(lines.get(index));
            } catch (IllegalArgumentException e) {
                throw new BadInputException(source + ":" + (index + 1) + ": " + e.getMessage());
            }
        }
        try {
            return new Script(
                    reader.topology(), reader.programSeed(), List.copyOf(reader.actions), List.copyOf(reader.notes));
        } catch (IllegalArgumentException e) {
            throw new BadInputException(source + ": " + e.getMessage());
        }
    }

    private static final class Reader {
        final Map<String, String> settings = new HashMap<>();
        final List<Action> actions = new ArrayList<>();
        final List<String> notes = new ArrayList<>();
        private boolean started;
        private int maxSize;

        void take(String line) {
            String[] halves = line.split("#", 2);
            List<String> words = Arrays.stream(halves[0].split("\\h+", -1))
                    .filter(word -> !word.isEmpty())
                    .toList();
            if (halves.length > 1) {
                notes.add(halves[1].strip());
            }
            if (words.isEmpty()) {
                return;
            }
            if (!started) {
                require(
                        words.size() == 2 && words.get(0).equals(FORMAT),
                        "a schedule starts with '" + FORMAT + " " + VERSION + "'");
                require(words.get(1).equals("" + VERSION), "this release cannot read schedule version " + words.get(1));
                started = true;
            } else if (SETTINGS.contains(words.get(0))) {
                require(actions.isEmpty() && words.size() == 2, "a setting has one value, and comes before the steps");
                require(settings.put(words.get(0), words.get(1)) == null, "'" + words.get(0) + "' is set twice");
                topology(settings.getOrDefault("nodes", "1"));
                programSeed();
            } else {
                require(actions.size() < MOST_STEPS, "a schedule has at most " + MOST_STEPS + " steps");
                maxSize = actions.isEmpty() ? topology().nodes() : maxSize;
                actions.add(action(words));
            }
        }

        OptionalInt programSeed() {
            String seed = settings.get("program");
            return seed == null ? OptionalInt.empty() : OptionalInt.of(number(seed, 0, HIGHEST_SEED));
        }

        Topology topology() {
            require(settings.containsKey("nodes"), started ? "'nodes' is not set" : "the schedule is empty");
            return topology(settings.getOrDefault("nodes", ""));
        }

        private Topology topology(String nodes) {
            int size = number(nodes, 1, MOST_NODES);
            Routing routing = ROUTINGS.get(settings.getOrDefault("routing", "tree"));
            if (routing == null) {
                throw new IllegalArgumentException("the routing is one of tree, off, head and daemons");
            }
            Setup setup = Topology.setup(
                    size,
                    number(settings.getOrDefault("max-size", nodes), size, MOST_NODES),
                    Shape.parse(settings.getOrDefault("shape", "radix:2")),
                    Release.parse(settings.getOrDefault("decisions", "tree")),
                    routing,
                    new Topology.Limits(
                            number(settings.getOrDefault("window", "" + Setup.WINDOW), 1, 1 << 20),
                            number(
                                    settings.getOrDefault("window-bytes", "" + Setup.WINDOW_BYTES),
                                    1,
                                    Setup.WINDOW_BYTES),
                            number(settings.getOrDefault("hold", "" + Setup.HOLD_LIMIT), 0, Setup.HOLD_LIMIT)));
            String standbys = settings.get("standbys");
            require(
                    standbys == null
                            || (setup.maxSize() == size && !settings.containsKey("families"))
                            || !settings.containsKey("nodes"),
                    "a named tree has no max size, and one family");
            return new Topology(
                    standbys == null ? setup : setup.withStandbys(number(standbys, 0, MOST_STANDBYS)),
                    number(settings.getOrDefault("families", "1"), 1, MOST_FAMILIES),
                    number(settings.getOrDefault("inbox", "" + Topology.INBOX_LIMIT), 1, Topology.INBOX_LIMIT));
        }

        private Action action(List<String> words) {
            Verb verb = Arrays.stream(Verb.values())
                    .filter(known -> known.word.equals(words.get(0)))
                    .findFirst()
                    .orElseThrow(
                            () -> new IllegalArgumentException("there is no step or setting '" + words.get(0) + "'"));
            int first = verb.namesMessage() ? 2 : 1;
            int count = words.size() - first;
            require(
                    count >= verb.least && count <= verb.most,
                    "'" + verb.word + "' takes " + (first == 2 ? "a kind of message and " : "") + verb.least
                            + (verb.most == verb.least ? "" : " to " + verb.most) + " numbers");
            require(
                    first == 1 || KINDS.contains(words.get(1)),
                    "there is no such kind of message; there are " + new TreeSet<>(KINDS));
            List<Integer> numbers = new ArrayList<>();
            for (int index = 0; index < count; index++) {
                numbers.add(number(words.get(first + index), 0, Math.max(HIGHEST_NUMBER, verb.highestAmount(index))));
            }
            Action action = new Action(verb, first == 2 ? words.get(1) : "", List.copyOf(numbers));
            require(
                    verb != Verb.REDUCE || action.at(4) < Wire.OPERATIONS.size(),
                    "the operation of 'reduce' is a number from 0 to " + (Wire.OPERATIONS.size() - 1));
            for (int node : action.nodes()) {
                require(node < maxSize, "there is no node " + node + " among " + maxSize + "; ids count from 0");
            }
            return action;
        }

        private static int number(String word, int least, int most) {
            require(
                    word.matches("[0-9]{1,9}") && Integer.parseInt(word) >= least && Integer.parseInt(word) <= most,
                    "'" + word + "' is not a number from " + least + " to " + most);
            return Integer.parseInt(word);
        }

        private static void require(boolean condition, String otherwise) {
            if (!condition) {
                throw new IllegalArgumentException(otherwise);
            }
        }
    }
}
