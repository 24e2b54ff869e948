package io.espalier.kit.sim;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.daemon.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.core.routing.Routing.Option;
import io.espalier.kit.BadInputException;
import io.espalier.kit.TextFiles;
import io.espalier.kit.sim.Action.Verb;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A schedule and its text, in the format of docs/fuzzing.md. The notes are its comments. */
public record Script(Setup setup, List<Action> actions, List<String> notes) {
    static final int MOST_NODES = 256;
    static final int RESULT_LIMIT = 2048;

    private static final String FORMAT = "espalier-schedule";
    private static final int VERSION = 1;
    private static final int MOST_STEPS = 100_000;
    private static final int HIGHEST_NUMBER = 4095;
    private static final int MOST_BYTES = 16 << 20;
    private static final List<String> SETTINGS =
            List.of("nodes", "max-size", "shape", "decisions", "routing", "window", "hold");
    private static final List<String> KINDS = List.of(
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
            "ack");

    static final Map<String, Routing> ROUTINGS = Map.of(
            "tree", Routing.TREE,
            "off", Routing.TREE.with(Option.OFF, true),
            "head", Routing.TREE.with(Option.DIRECT_TO_HEAD, true),
            "daemons", Routing.TREE.withConnectionLimit(MOST_NODES + 1));

    static Setup setup(int size, int maxSize, Shape shape, Release release, Routing routing, int window, int hold) {
        return new Setup(size, maxSize, 0, shape, release, routing, RESULT_LIMIT, window, hold);
    }

    /** Returns the setup of a schedule that gives only these. */
    public static Setup setup(int size, Shape shape, Release release) {
        return setup(size, size, shape, release, Routing.TREE, Setup.WINDOW, Setup.HOLD_LIMIT);
    }

    public Script withNote(String note) {
        return new Script(setup, actions, note.lines().toList());
    }

    public String text() {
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
        lines.add("hold " + setup.holdLimit());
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
            return new Script(reader.setup(), List.copyOf(reader.actions), List.copyOf(reader.notes));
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
                setup(settings.getOrDefault("nodes", "1"));
            } else {
                require(actions.size() < MOST_STEPS, "a schedule has at most " + MOST_STEPS + " steps");
                maxSize = actions.isEmpty() ? setup().maxSize() : maxSize;
                actions.add(action(words));
            }
        }

        Setup setup() {
            require(settings.containsKey("nodes"), started ? "'nodes' is not set" : "the schedule is empty");
            return setup(settings.getOrDefault("nodes", ""));
        }

        private Setup setup(String nodes) {
            int size = number(nodes, 1, MOST_NODES);
            Routing routing = ROUTINGS.get(settings.getOrDefault("routing", "tree"));
            if (routing == null) {
                throw new IllegalArgumentException("the routing is one of tree, off, head and daemons");
            }
            return Script.setup(
                    size,
                    number(settings.getOrDefault("max-size", nodes), size, MOST_NODES),
                    Shape.parse(settings.getOrDefault("shape", "radix:2")),
                    Release.parse(settings.getOrDefault("decisions", "tree")),
                    routing,
                    number(settings.getOrDefault("window", "" + Setup.WINDOW), 1, 1 << 20),
                    number(settings.getOrDefault("hold", "" + Setup.HOLD_LIMIT), 0, Setup.HOLD_LIMIT));
        }

        private Action action(List<String> words) {
            Verb verb = Arrays.stream(Verb.values())
                    .filter(known -> known.word().equals(words.get(0)))
                    .findFirst()
                    .orElseThrow(
                            () -> new IllegalArgumentException("there is no step or setting '" + words.get(0) + "'"));
            int first = verb.namesMessage() ? 2 : 1;
            int count = words.size() - first;
            require(
                    count >= verb.least && count <= verb.most,
                    "'" + verb.word() + "' takes " + (first == 2 ? "a kind of message and " : "") + verb.least
                            + (verb.most == verb.least ? "" : " to " + verb.most) + " numbers");
            require(first == 1 || KINDS.contains(words.get(1)), "there is no such kind of message; there are " + KINDS);
            Action action = new Action(
                    verb,
                    first == 2 ? words.get(1) : "",
                    words.stream()
                            .skip(first)
                            .map(word -> number(word, 0, HIGHEST_NUMBER))
                            .toList());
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
