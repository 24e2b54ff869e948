package io.espalier.proof;

import static io.espalier.proof.Terms.FALSE;
import static io.espalier.proof.Terms.TRUE;

import io.espalier.proof.Term.Sort;
import io.espalier.proof.Value.Field;
import io.espalier.proof.Value.FunctionValue;
import io.espalier.proof.Value.RecordValue;
import io.espalier.proof.Value.Undefined;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What can be done with values of any type, and with records and functions. */
final class Values {
    private static final Field ABSENT = new Field(FALSE, Undefined.VALUE);

    private Values() {}

    static Term asScalar(Value value, Sort sort) {
        if (value instanceof Undefined) {
            return Term.of(Term.Kind.UNINTERPRETED, "undefined", sort, List.of());
        } else if (value instanceof Term term && term.sort == sort) {
            return term;
        }
        throw new Unsupported("expected a " + sort + ", found a " + typeOf(value));
    }

    static SetValue asSet(Value value) {
        if (value instanceof Undefined) {
            return Sets.EMPTY;
        } else if (value instanceof SetValue set) {
            return set;
        }
        throw new Unsupported("expected a set, found a " + typeOf(value));
    }

    static FunctionValue asFunction(Value value) {
        if (value instanceof Undefined) {
            return Sequences.EMPTY;
        } else if (value instanceof FunctionValue function) {
            return function;
        }
        throw new Unsupported("expected a function, found a " + typeOf(value));
    }

    static RecordValue asRecord(Value value) {
        if (value instanceof RecordValue record) {
            return record;
        }
        throw new Unsupported("expected a record, found a " + typeOf(value));
    }

    private static String typeOf(Value value) {
        if (value instanceof Term term) {
            return term.sort.toString();
        }
        return value instanceof SetValue ? "set" : value instanceof RecordValue ? "record" : "function";
    }

    static RecordValue record(Map<String, Value> values) {
        SortedMap<String, Field> fields = new TreeMap<>();
        values.forEach((name, value) -> fields.put(name, new Field(TRUE, value)));
        return new RecordValue(fields);
    }

    static Field field(RecordValue record, String name) {
        return record.fields().getOrDefault(name, ABSENT);
    }

    static FunctionValue function(SetValue domain, UnaryOperator<Value> at) {
        Function<Value, Value> remembered = remembering(at);
        return new FunctionValue(domain, key -> key instanceof Undefined ? key : remembered.apply(key));
    }

    /** Each step builds on the values before it, so without this the work would double with each. */
    static <T extends Value> Function<Value, T> remembering(Function<Value, T> function) {
        Map<Value, T> results = new HashMap<>();
        return argument -> {
            T result = results.get(argument);
            if (result == null) {
                result = function.apply(argument);
                results.put(argument, result);
            }
            return result;
        };
    }

    /** Returns {@code whole[key]}, of a function or a record. */
    static Value select(Value whole, Value key) {
        return whole instanceof RecordValue record
                ? record.fields().getOrDefault(fieldName(record, key), ABSENT).value()
                : asFunction(whole).at().apply(key);
    }

    static Term has(Value whole, Value key) {
        return whole instanceof RecordValue record
                ? field(record, fieldName(record, key)).present()
                : asFunction(whole).domain().contains(key);
    }

    /** Returns {@code [whole EXCEPT ![key] = part]}. */
    static Value replace(Value whole, Value key, Value part) {
        if (whole instanceof Undefined) {
            return whole;
        } else if (whole instanceof RecordValue record) {
            SortedMap<String, Field> fields = new TreeMap<>(record.fields());
            fields.put(fieldName(record, key), new Field(has(whole, key), part));
            return new RecordValue(fields);
        }
        return function(asFunction(whole).domain(), other -> ifThenElse(equal(other, key), part, select(whole, other)));
    }

    private static String fieldName(RecordValue record, Value key) {
        Term name = asScalar(key, Sort.STRING);
        if (name.kind != Term.Kind.LITERAL || !record.fields().containsKey(name.name)) {
            throw new Unsupported(
                    "no field " + name.name + " among " + record.fields().keySet());
        }
        return name.name;
    }

    static Term equal(Value a, Value b) {
        if (a.equals(b)) {
            return TRUE;
        } else if (a instanceof Undefined) {
            return equal(b, a);
        } else if (b instanceof Undefined) {
            return isFlat(a) ? equal(a, castLike(a, b)) : FALSE;
        } else if (a instanceof Term term) {
            return Terms.equal(term, asScalar(b, term.sort));
        } else if (a instanceof SetValue set) {
            return Opaque.areAlike(a, b) ? TRUE : Terms.and(Sets.isSubset(set, asSet(b)), Sets.isSubset(asSet(b), set));
        } else if (a instanceof FunctionValue function) {
            return Terms.andThen(
                    equal(function.domain(), asFunction(b).domain()),
                    () -> Sets.forAll(function.domain(), key -> equal(select(a, key), select(b, key))));
        }
        return equalRecords(asRecord(a), asRecord(b));
    }

    private static Term equalRecords(RecordValue a, RecordValue b) {
        Term result = TRUE;
        for (String name : namesOf(a, b)) {
            result = Terms.and(
                    result, Terms.equal(field(a, name).present(), field(b, name).present()));
        }
        for (String name : a.fields().keySet()) {
            Field ours = field(a, name);
            Field theirs = field(b, name);
            Term inBoth = Terms.and(ours.present(), theirs.present());
            result = Terms.andThen(result, () -> Terms.implies(inBoth, () -> equal(ours.value(), theirs.value())));
        }
        return result;
    }

    static Value ifThenElse(Term condition, Value a, Value b) {
        if (condition.isTrue() || a.equals(b) || b instanceof Undefined) {
            return a;
        } else if (condition.isFalse() || a instanceof Undefined) {
            return b;
        } else if (a instanceof Term term) {
            return Terms.ifThenElse(condition, term, asScalar(b, term.sort));
        } else if (a instanceof SetValue set) {
            return Sets.conditional(condition, set, asSet(b));
        } else if (a instanceof FunctionValue function) {
            return function(
                    asSet(ifThenElse(condition, function.domain(), asFunction(b).domain())),
                    key -> ifThenElse(condition, select(a, key), select(b, key)));
        }
        SortedMap<String, Field> fields = new TreeMap<>();
        for (String name : namesOf(asRecord(a), asRecord(b))) {
            Field yes = field(asRecord(a), name);
            Field no = field(asRecord(b), name);
            Term present = Terms.ifThenElse(condition, yes.present(), no.present());
            fields.put(name, new Field(present, ifThenElse(condition, yes.value(), no.value())));
        }
        return new RecordValue(fields);
    }

    private static Set<String> namesOf(RecordValue a, RecordValue b) {
        Set<String> names = new TreeSet<>(a.fields().keySet());
        names.addAll(b.fields().keySet());
        return names;
    }

    /** A flat value is a scalar, or a record of one kind whose fields are flat. So it is a fixed list of terms. */
    static boolean isFlat(Value value) {
        if (!(value instanceof RecordValue record)) {
            return value instanceof Term;
        }
        for (Field field : record.fields().values()) {
            if (!field.present().isTrue() || !isFlat(field.value())) {
                return false;
            }
        }
        return true;
    }

    /** Returns a flat value with each of its terms replaced. {@code path} names the term, as in ".payload.size". */
    static Value mapTerms(Value flat, String path, BiFunction<String, Term, Term> replacement) {
        if (!isFlat(flat)) {
            throw new Unsupported("expected a scalar or a record of scalars, found a " + typeOf(flat));
        } else if (flat instanceof Term term) {
            return replacement.apply(path, term);
        }
        Map<String, Value> fields = new TreeMap<>();
        asRecord(flat)
                .fields()
                .forEach((name, field) -> fields.put(name, mapTerms(field.value(), path + "." + name, replacement)));
        return record(fields);
    }

    static List<Term> termsOf(Value flat) {
        List<Term> terms = new ArrayList<>();
        var unused = mapTerms(flat, "", (path, term) -> {
            terms.add(term);
            return term;
        });
        return terms;
    }

    /** Returns the value of the same flat type as {@code example} that equals {@code value}, if there is one. */
    static Value castLike(Value example, Value value) {
        if (example instanceof Term term) {
            return asScalar(value, term.sort);
        }
        Map<String, Value> fields = new TreeMap<>();
        asRecord(example).fields().forEach((name, field) -> {
            Value part = value instanceof Undefined
                    ? value
                    : field(asRecord(value), name).value();
            fields.put(name, castLike(field.value(), part));
        });
        return record(fields);
    }
}
