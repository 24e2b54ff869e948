package io.espalier.proof;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Generates well-typed TLA+ expressions. Some are undefined, such as a function applied outside its domain. */
final class Grammar {
    /** The variables of a state, one of each type, with the set that declares it. */
    static final Map<String, String> TYPES = new TreeMap<>(Map.ofEntries(
            Map.entry("Bool", "BOOLEAN"),
            Map.entry("Int", "Int"),
            Map.entry("Text", "STRING"),
            Map.entry("Ints", "SUBSET Int"),
            Map.entry("Pair", "[a : Int, b : BOOLEAN]"),
            Map.entry("Pairs", "SUBSET [a : Int, b : BOOLEAN]"),
            Map.entry("Map", "Partial(Int, Int)"),
            Map.entry("Table", "Partial([a : Int, b : BOOLEAN], SUBSET Int)"),
            Map.entry("List", "Seq(Int)"),
            Map.entry("Message", "MessageType"),
            Map.entry("Messages", "SUBSET MessageType")));

    static final String DEFINITIONS = """
            MessageType == [kind : {"one"}, n : Int] \\cup [kind : {"many"}, n : Int, all : SUBSET Int]
            Twice(F(_), x) == F(F(x))
            """;

    /**
     * {@code <T>} is an expression of type T, and {@code <T x:U>} one that may use the bound variable $x of type U. The
     * rules with a star are literals, from which states are made.
     */
    private static final String RULES = """
            Bool* TRUE | FALSE
            Bool ~<Bool> | <Bool> /\\ <Bool> | <Bool> \\/ <Bool> | <Bool> => <Bool> | <Bool> <=> <Bool> | <Pair>.b
            Bool <Int> < <Int> | <Int> <= <Int> | <Int> > <Int> | <Int> >= <Int> | <Int> # <Int> | <Text> = <Text>
            Bool <Int> \\in <Ints> | <Int> \\notin <Ints> | <Int> \\in Nat | <Ints> \\subseteq <Ints> | <Ints> = <Ints>
            Bool <Pair> = <Pair> | <Pair> \\in <Pairs> | <Pairs> = <Pairs> | <Pair> \\in [a : <Ints>, b : {<Bool>}]
            Bool <Map> = <Map> | <List> = <List> | <Message> = <Message> | <Message> \\in <Messages>
            Bool <Map> \\in [<Ints> -> <Ints>] | <Ints> \\in SUBSET <Ints> | <List> \\in Seq(<Ints>)
            Bool <Message> \\in [kind : {<Text>}, n : Int]
            Bool \\A $x \\in <Ints> : <Bool x:Int> | \\E $x \\in <Ints> : <Bool x:Int>
            Bool \\A $x, $y \\in <Ints> : $x <= $y + <Int> | \\E $x \\in <Ints>, $y \\in <Pairs> : <Bool x:Int y:Pair>
            Bool \\A $x \\in <Messages> : <Bool x:Message> | \\E $x \\in BOOLEAN : <Bool x:Bool>
            Bool \\A $x \\in <Ints> : \\E $y \\in <Ints> : $x < $y | \\A $x \\in <Ints> : \\A $y \\in <Ints> : $x # $y
            Int* 0 | 1 | 2 | 3 | -1
            Int <Int> + <Int> | <Int> - <Int> | -<Int> | 2 * <Int> | <Int> \\div 2 | <Int> % 3 | Max(<Int>, <Int>)
            Int <Pair>.a | <Message>.n | <Map>[<Int>] | <List>[<Int>] | Len(<List>) | Get(<Map>, <Int>, <Int>)
            Int Least(<Ints>) | Cardinality(<Int> .. <Int>) | CHOOSE $x \\in <Ints> : $x = <Int>
            Int Twice(LAMBDA $x : <Int x:Int>, <Int>) | LET $y($x) == <Int x:Int> IN $y(<Int>) + $y(<Int>)
            Int CASE <Bool> -> <Int> [] <Bool> -> <Int> | CASE <Bool> -> <Int> [] OTHER -> <Int>
            Text* "one" | "many" | ""
            Text <Message>.kind
            Ints* {} | {<Int>} | {<Int>, <Int>, <Int>} | <Int> .. <Int>
            Ints <Ints> \\cup <Ints> | <Ints> \\cap <Ints> | <Ints> \\ <Ints> | DOMAIN <Map> | DOMAIN <List>
            Ints {$x \\in <Ints> : <Bool x:Int>} | {<Int x:Int> : $x \\in <Ints>} | {<Int x:Pair> : $x \\in <Pairs>}
            Ints UNION {<Ints x:Int> : $x \\in <Ints>} | UNION {<Ints>, <Ints>} | <Table>[<Pair>]
            Ints (IF theBool THEN <Message> ELSE theMessage).all
            Pair* [a |-> <Int>, b |-> <Bool>]
            Pair [<Pair> EXCEPT !.a = <Int @:Int>] | [<Pair> EXCEPT !.b = <Bool @:Bool>, !.a = @ + 1]
            Pair CHOOSE $x \\in <Pairs> \\cup {thePair} : $x = thePair
            Pairs* {} | {<Pair>, <Pair>}
            Pairs <Pairs> \\cup <Pairs> | <Pairs> \\ <Pairs> | [a : <Ints>, b : BOOLEAN] | DOMAIN <Table>
            Pairs {<Pair x:Int y:Int> : $x \\in <Ints>, $y \\in <Ints>}
            Map* Nothing | [$x \\in <Ints> |-> $x + <Int>] | Put([$x \\in 0 .. 2 |-> <Int>], <Int>, <Int>)
            Map [$x \\in <Ints> |-> <Int x:Int>] | [<Map> EXCEPT ![<Int>] = <Int @:Int>] | Only(<Map>, <Ints>)
            Table* [$x \\in <Pairs> |-> <Ints>] | [$x \\in [a : 0 .. 1, b : BOOLEAN] |-> {$x.a}]
            Table [<Table> EXCEPT ![<Pair>] = <Ints @:Ints>] | Put(<Table>, <Pair>, <Ints>)
            List* << >> | << <Int> >> | << <Int>, <Int>, <Int> >>
            List Append(<List>, <Int>) | SubSeq(<List>, <Int>, <Int>) | [<List> EXCEPT ![<Int>] = <Int @:Int>]
            Message* [kind |-> "one", n |-> <Int>] | [kind |-> "many", n |-> <Int>, all |-> <Ints>]
            Message [<Message> EXCEPT !.n = <Int @:Int>] | CHOOSE $x \\in <Messages> \\cup {theMessage} : $x = theMessage
            Messages* {} | {<Message>, <Message>}
            Messages <Messages> \\cup <Messages> | {$x \\in <Messages> : <Bool x:Message>}
            """;

    private static final Pattern HOLE = Pattern.compile("<([A-Z]\\w+)((?: \\S:\\w+)*)>");

    private final Map<String, List<String>> literals = new TreeMap<>();
    private final Map<String, List<String>> rules = new TreeMap<>();
    private final Random random;
    private int names;

    Grammar(long seed) {
        random = new Random(seed);
        for (String line : RULES.lines().toList()) {
            String head = line.substring(0, line.indexOf(' '));
            String type = head.replace("*", "");
            List<String> alternatives =
                    Arrays.asList(line.substring(head.length() + 1).split(" \\| ", -1));
            rules.computeIfAbsent(type, key -> new ArrayList<>()).addAll(alternatives);
            if (head.endsWith("*")) {
                literals.put(type, alternatives);
            }
        }
        rules.forEach((type, alternatives) -> alternatives.addAll(List.of(
                "IF <Bool> THEN <T> ELSE <T>".replace("<T>", "<" + type + ">"),
                "LET $x == <Ints> IN <" + type + " x:Ints>")));
    }

    static String variable(String type) {
        return "the" + type;
    }

    /** Returns a formula that gives each variable a value. */
    String state() {
        return TYPES.keySet().stream()
                .map(type -> variable(type) + " = " + expand(pick(literals.get(type)), 0, Map.of()))
                .collect(Collectors.joining(" /\\ "));
    }

    /** Returns an expression for each rule, with that rule outermost. */
    List<String> oneOfEachRule(int depth) {
        List<String> expressions = new ArrayList<>();
        for (List<String> alternatives : rules.values()) {
            for (String rule : alternatives) {
                expressions.add(expand(rule, depth, stateVariables()));
            }
        }
        return expressions;
    }

    String expression(String type, int depth) {
        return generate(type, depth, stateVariables());
    }

    private static Map<String, String> stateVariables() {
        Map<String, String> variables = new LinkedHashMap<>();
        TYPES.keySet().forEach(type -> variables.put(variable(type), type));
        return variables;
    }

    private String generate(String type, int depth, Map<String, String> variables) {
        List<String> visible = variables.keySet().stream()
                .filter(name -> variables.get(name).equals(type))
                .toList();
        if (depth > 0 && random.nextInt(4) > 0) {
            return expand(pick(rules.get(type)), depth - 1, variables);
        }
        return visible.isEmpty() || random.nextInt(4) == 0
                ? expand(pick(literals.get(type)), 0, variables)
                : pick(visible);
    }

    private String expand(String rule, int depth, Map<String, String> variables) {
        int suffix = names++;
        String named = rule.replaceAll("\\$(\\w)", "$1" + suffix);
        return "(" + HOLE.matcher(named).replaceAll(hole -> fill(hole, suffix, depth, variables)) + ")";
    }

    private String fill(MatchResult hole, int suffix, int depth, Map<String, String> outer) {
        Map<String, String> variables = new LinkedHashMap<>(outer);
        for (String binding : hole.group(2).strip().split(" ", -1)) {
            if (!binding.isEmpty()) {
                variables.put(binding.startsWith("@") ? "@" : binding.substring(0, 1) + suffix, binding.substring(2));
            }
        }
        return Matcher.quoteReplacement(generate(hole.group(1), depth, variables));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Returns a value that TLC has computed, as TLA+. */
    static String literal(Object term) {
        if (term instanceof Set<?> set) {
            return "{"
                    + String.join(
                            ", ",
                            new TreeSet<>(set.stream().map(Grammar::literal).toList())) + "}";
        } else if (term instanceof Map<?, ?> map) {
            Map<String, String> entries = new TreeMap<>();
            map.forEach((key, value) -> entries.put(literal(key), literal(value)));
            if (map.keySet().stream().anyMatch(key -> key instanceof String)) {
                return entries.entrySet().stream()
                        .map(field -> field.getKey().replace("\"", "") + " |-> " + field.getValue())
                        .collect(Collectors.joining(", ", "[", "]"));
            }
            String function = "Nothing";
            for (Map.Entry<String, String> entry : entries.entrySet()) {
                function = "Put(" + function + ", " + entry.getKey() + ", " + entry.getValue() + ")";
            }
            return function;
        }
        return term instanceof String
                ? "\"" + term + "\""
                : "(" + term.toString().toUpperCase(Locale.ROOT) + ")";
    }
}
