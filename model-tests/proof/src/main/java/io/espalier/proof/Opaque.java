package io.espalier.proof;

import io.espalier.proof.SetValue.Family;
import io.espalier.proof.Value.FunctionValue;
import io.espalier.proof.Value.RecordValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Applies an operator of which the solver knows only that equal arguments give equal results.
 *
 * <p>The solver's functions take no sets. So the arguments are split into a pattern, and the scalars that fill its
 * holes: {@code a .. b + 1} is the pattern {@code {x : _ <= x /\ x <= _}} with {@code a} and {@code b + 1}. Each
 * pattern gets a function of its own. That is sound, because one pattern with equal scalars is one value.
 */
final class Opaque {
    private final StringBuilder pattern = new StringBuilder();
    private final List<Term> scalars = new ArrayList<>();
    private final Set<Term> bound = new HashSet<>();
    private final Map<Term, Integer> written = new HashMap<>();

    private Opaque() {}

    /** Returns what {@code result} makes of the unknown that stands for this call. */
    static Value apply(String operator, List<Value> arguments, Function<Unknown, Value> result) {
        for (int i = 0; i < arguments.size(); i++) {
            // A set that a step may have left alone must still be recognised.
            if (arguments.get(i) instanceof Sets.Conditional either) {
                List<Value> yes = new ArrayList<>(arguments);
                List<Value> no = new ArrayList<>(arguments);
                yes.set(i, either.yes);
                no.set(i, either.no);
                return Values.ifThenElse(either.condition, apply(operator, yes, result), apply(operator, no, result));
            }
        }
        return result.apply(call(operator, arguments));
    }

    /** Whether the two have one pattern and the same scalars, and so are equal. */
    static boolean areAlike(Value a, Value b) {
        return call("", List.of(a)).equals(call("", List.of(b)));
    }

    private static Unknown call(String operator, List<Value> arguments) {
        Opaque call = new Opaque();
        for (Value argument : arguments) {
            call.writeValue(argument);
        }
        return new Unknown(operator, operator + call.pattern, call.scalars);
    }

    private void writeValue(Value value) {
        pattern.append('(');
        if (value instanceof Term term) {
            writeTerm(term);
        } else if (value instanceof RecordValue record) {
            record.fields().forEach((name, field) -> {
                pattern.append('.').append(name);
                writeValue(field.present());
                writeValue(field.value());
            });
        } else if (value instanceof SetValue set) {
            writeFamilies("set", set, element -> List.of(element));
        } else if (value instanceof FunctionValue function) {
            writeFamilies("function", function.domain(), key -> List.of(key, Values.select(function, key)));
        }
        pattern.append(')');
    }

    private void writeFamilies(String type, SetValue set, Function<Value, List<Value>> parts) {
        pattern.append(type);
        for (Family family : set.families()) {
            bound.addAll(family.variables());
            pattern.append('{');
            for (Value part : Sets.<Value>joined(List.of(family.guard()), parts.apply(family.element()))) {
                writeValue(part);
            }
            for (Term variable : family.variables()) {
                writeTerm(variable);
            }
            pattern.append('}');
        }
    }

    private void writeTerm(Term term) {
        if (Collections.disjoint(term.freeVariables(), bound)) {
            pattern.append(" _").append(term.sort);
            scalars.add(term);
            return;
        }
        Integer earlier = written.putIfAbsent(term, written.size());
        if (earlier != null) {
            pattern.append(" =").append(earlier);
            return;
        }
        bound.addAll(term.boundVariables());
        String name = term.kind == Term.Kind.VARIABLE ? "" : term.name;
        pattern.append(" (" + term.kind + " " + term.sort + " " + name.length() + ":" + name);
        for (Term argument : term.arguments) {
            writeTerm(argument);
        }
        pattern.append(')');
    }
}
