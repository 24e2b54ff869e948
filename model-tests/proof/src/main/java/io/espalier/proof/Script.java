package io.espalier.proof;

import io.espalier.proof.Term.Sort;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Prints a formula as SMT-LIB, with each subterm defined once. Names are numbered in the order of printing, so the
 * text depends on nothing but the formula.
 */
final class Script {
    private final Axioms axioms;
    private final StringBuilder text = new StringBuilder("(set-logic UFLIA)\n");
    private final Map<Term, String> printed = new HashMap<>();
    private final Map<String, String> functions = new HashMap<>();
    private final Deque<Term> assertions = new ArrayDeque<>();

    private Script(Axioms axioms) {
        this.axioms = axioms;
    }

    /** Returns a script that asserts the formula, and the axioms about the terms in it. */
    static String asserting(Term formula, Axioms axioms) {
        Script script = new Script(axioms);
        script.assertions.add(formula);
        Set<Term> asserted = new HashSet<>();
        while (!script.assertions.isEmpty()) {
            Term next = script.assertions.remove();
            if (asserted.add(next)) {
                script.command("assert", script.print(next));
            }
        }
        return script.text + "(check-sat)\n";
    }

    private String print(Term term) {
        String result = printed.get(term);
        if (result == null) {
            List<String> arguments = printEach(term.arguments);
            result = switch (term.kind) {
                case LITERAL -> term.sort == Sort.STRING ? string(term) : term.name;
                case VARIABLE -> "?" + printed.size();
                case BUILT_IN -> define(term, apply(term.name, arguments));
                case UNINTERPRETED -> define(term, apply(declare(term), arguments));
                case QUANTIFIER ->
                    define(
                            term,
                            apply(
                                    term.name,
                                    List.of(parameters(term.boundVariables()), arguments.get(arguments.size() - 1))));
                case ABBREVIATION -> abbreviate(arguments.get(0));
            };
            printed.put(term, result);
            if (term.kind == Term.Kind.UNINTERPRETED) {
                assertions.addAll(axioms.about(term));
            }
        }
        return result;
    }

    private List<String> printEach(List<Term> terms) {
        List<String> texts = new ArrayList<>();
        for (Term term : terms) {
            texts.add(print(term));
        }
        return texts;
    }

    /** Strings are only ever compared with each other, so each can be a number of its own. */
    private String string(Term literal) {
        String name = "$" + printed.size() + "." + literal.name.replaceAll("\\W", "_");
        command("define-fun", name + " () Int " + printed.size());
        return name;
    }

    private String declare(Term application) {
        List<String> sorts = new ArrayList<>();
        for (Term argument : application.arguments) {
            sorts.add(sortOf(argument));
        }
        String signature = " (" + String.join(" ", sorts) + ") " + sortOf(application);
        String key = application.name + signature + application.sort;
        String name = functions.get(key);
        if (name == null) {
            int end = application.name.indexOf(Unknown.SEPARATOR);
            name = (end < 0 ? application.name : application.name.substring(0, end)) + "!" + functions.size();
            functions.put(key, name);
            command("declare-fun", name + signature);
        }
        return name;
    }

    private String define(Term term, String body) {
        if (term.arguments.isEmpty()) {
            return body;
        }
        String name = "$" + printed.size();
        command("define-fun", name + " " + parameters(term.freeVariables()) + " " + sortOf(term) + " " + body);
        return apply(name, printEach(term.freeVariables()));
    }

    private String abbreviate(String formula) {
        String name = "$" + printed.size();
        command("declare-fun", name + " () Bool");
        command("assert", apply("=", List.of(name, formula)));
        return name;
    }

    private String parameters(List<Term> variables) {
        List<String> parameters = new ArrayList<>();
        for (Term variable : variables) {
            parameters.add("(" + print(variable) + " " + sortOf(variable) + ")");
        }
        return "(" + String.join(" ", parameters) + ")";
    }

    private void command(String name, String rest) {
        text.append('(').append(name).append(' ').append(rest).append(")\n");
    }

    private static String apply(String function, List<String> arguments) {
        return arguments.isEmpty() ? function : "(" + function + " " + String.join(" ", arguments) + ")";
    }

    private static String sortOf(Term term) {
        return term.sort == Sort.BOOLEAN ? "Bool" : "Int";
    }
}
