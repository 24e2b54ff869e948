package io.espalier.kit.tlc;

import io.espalier.kit.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * A counterexample as TLC prints it. The bundled TLC has no other form of it.
 *
 * @param states each variable's value as TLA+ text
 * @param actions for each state, the action that led to it, unless it is an initial state
 * @param ending how it goes on for ever, if the property is one of liveness
 */
public record Behaviour(List<Map<String, String>> states, List<Optional<Action>> actions, Optional<String> ending) {
    private static final Pattern STATE =
            Pattern.compile("(?ms)(?:^State \\d+: <[^\n]*|by the initial state:)\n(.*?)\n\n");
    private static final Pattern ACTION = Pattern.compile(": <(.+?) line (\\d+), col .* of module (\\w+)>");
    private static final Pattern LOOP = Pattern.compile("(?m)^(?:State \\d+: Stuttering|Back to state).*");
    private static final Pattern TOKEN = Pattern.compile("\\G\\s*(<<|>>|\\|->|:>|@@|\\.\\.|\"[^\"]*\"|-?\\w+|\\S)");

    /** A disjunct of the next-state relation, and the module that defines it. */
    public record Action(String name, String module) {}

    public static Behaviour read(String output) {
        List<Map<String, String>> states = new ArrayList<>();
        List<Optional<Action>> actions = new ArrayList<>();
        for (Matcher state = STATE.matcher(output); state.find(); ) {
            Map<String, String> variables = new TreeMap<>();
            for (String line : output.substring(state.start(1), state.end(1)).split("(?m)^/\\\\ ", -1)) {
                String[] sides = line.split(" = ", 2);
                if (sides.length == 2) {
                    variables.put(sides[0], sides[1].strip());
                }
            }
            actions.add(states.isEmpty() ? Optional.empty() : action(output.substring(state.start(), state.start(1))));
            states.add(variables);
        }
        Matcher loop = LOOP.matcher(output);
        return new Behaviour(states, actions, loop.find() ? Optional.of(ending(loop.group())) : Optional.empty());
    }

    private static Optional<Action> action(String heading) {
        Matcher action = ACTION.matcher(heading);
        if (!action.find()) {
            return Optional.empty();
        }
        String name = heading.substring(action.start(1), action.end(1));
        String line = heading.substring(action.start(2), action.end(2));
        String module = heading.substring(action.start(3), action.end(3));
        // That is TLC's word for a formula whose name it does not know.
        return Optional.of(new Action(name.equals("Action") ? "line " + line + " of " + module : name, module));
    }

    private static String ending(String heading) {
        if (!heading.startsWith("Back")) {
            return "nothing more happens";
        }
        Optional<Action> back = action(heading);
        return "the last steps repeat for ever"
                + (back.isPresent() ? ", with " + back.get().name() + " leading back to an earlier state" : "");
    }

    /** Reads the value that starts at this place in the text, as TLC prints those of Espalier's spec. */
    public static Term parse(String text, int start) {
        return new Term(new Parser(text, start).value());
    }

    private static final class Parser {
        private final String text;
        private final Matcher tokens;
        private int at;

        Parser(String text, int start) {
            this.text = text;
            this.tokens = TOKEN.matcher(text);
            this.at = start;
        }

        private String peek() {
            return tokens.find(at) ? text.substring(tokens.start(1), tokens.end(1)) : "";
        }

        private String next() {
            String token = peek();
            if (token.isEmpty()) {
                throw new IllegalArgumentException("TLC's output ends inside a value");
            }
            at = tokens.end();
            return token;
        }

        /** Skips a separator, or else the end. */
        private boolean goesOn(String separator, String end) {
            if (peek().equals(separator)) {
                next();
            }
            return !peek().equals(end) || next().isEmpty();
        }

        Object value() {
            String token = next();
            Map<Object, Object> map = new HashMap<>();
            Set<Object> set = new LinkedHashSet<>();
            switch (token) {
                case "{" -> {
                    while (goesOn(",", "}")) {
                        set.add(value());
                    }
                    return set;
                }
                case "<<" -> {
                    while (goesOn(",", ">>")) {
                        map.put(map.size() + 1L, value());
                    }
                }
                case "[", "(" -> {
                    while (token.equals("[") ? goesOn(",", "]") : goesOn("@@", ")")) {
                        Object key = value();
                        next();
                        map.put(key, value());
                    }
                }
                default -> {
                    return token.matches("-?\\d+")
                            ? numberOrRange(Long.parseLong(token))
                            : token.matches("TRUE|FALSE") ? token.equals("TRUE") : token.replace("\"", "");
                }
            }
            return map;
        }

        private Object numberOrRange(long first) {
            if (!peek().equals("..")) {
                return first;
            }
            next();
            return new LinkedHashSet<>(LongStream.rangeClosed(first, Long.parseLong(next()))
                    .boxed()
                    .toList());
        }
    }
}
