package io.espalier.proof;

import static io.espalier.proof.Terms.TRUE;

import io.espalier.proof.Term.Sort;
import io.espalier.proof.Value.Field;
import io.espalier.proof.Value.RecordValue;
import io.espalier.proof.Value.Undefined;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** The sets that serve as types: of records, of subsets, and of functions. They say what an unknown consists of. */
final class Types {
    private Types() {}

    /** {@code [name : set, ...]}. */
    record Records(SortedMap<String, SetValue> fields) implements SetValue {
        @Override
        public Term contains(Value value) {
            if (value instanceof Undefined) {
                return Terms.FALSE;
            }
            RecordValue record = Values.asRecord(value);
            Term result = TRUE;
            for (Map.Entry<String, Field> field : record.fields().entrySet()) {
                if (!fields.containsKey(field.getKey())) {
                    result = Terms.and(result, Terms.not(field.getValue().present()));
                }
            }
            for (String name : fields.keySet()) {
                result = Terms.and(result, Values.field(record, name).present());
            }
            for (Map.Entry<String, SetValue> field : fields.entrySet()) {
                Value part = Values.field(record, field.getKey()).value();
                result = Terms.andThen(result, () -> field.getValue().contains(part));
            }
            return result;
        }

        @Override
        public List<Family> families(Function<Sort, Term> newVariable) {
            return extensions(new TreeMap<>(), fields).families(newVariable);
        }

        private static SetValue extensions(SortedMap<String, Value> chosen, SortedMap<String, SetValue> open) {
            if (open.isEmpty()) {
                return Sets.of(List.of(Values.record(chosen)));
            }
            TreeMap<String, SetValue> rest = new TreeMap<>(open);
            Map.Entry<String, SetValue> next = open.entrySet().iterator().next();
            rest.remove(next.getKey());
            return Sets.flatMap(next.getValue(), value -> extensions(with(chosen, next.getKey(), value), rest));
        }

        @Override
        public Value arbitrary(Unknown unknown) {
            Map<String, Value> values = new TreeMap<>();
            fields.forEach((name, set) -> values.put(name, set.arbitrary(unknown.part("." + name))));
            return Values.record(values);
        }

        @Override
        public List<SetValue> variants() {
            for (Map.Entry<String, SetValue> field : fields.entrySet()) {
                if (field.getValue().variants().size() > 1) {
                    List<SetValue> variants = new ArrayList<>();
                    for (SetValue variant : field.getValue().variants()) {
                        variants.addAll(new Records(with(fields, field.getKey(), variant)).variants());
                    }
                    return variants;
                }
            }
            return List.of(this);
        }

        private static <T> SortedMap<String, T> with(SortedMap<String, T> map, String name, T value) {
            SortedMap<String, T> changed = new TreeMap<>(map);
            changed.put(name, value);
            return changed;
        }
    }

    /** A set that first-order logic cannot range over. */
    private interface SecondOrder extends SetValue {
        @Override
        default List<Family> families(Function<Sort, Term> newVariable) {
            throw new Unsupported("only a theorem's own \\A can range over all subsets or all functions");
        }
    }

    /** {@code SUBSET base}. */
    record Subsets(SetValue base) implements SecondOrder {
        @Override
        public Term contains(Value value) {
            return Sets.isSubset(Values.asSet(value), base);
        }

        @Override
        public SetValue arbitrary(Unknown unknown) {
            Value example = base.arbitrary(unknown);
            if (base.equals(Sets.EMPTY)) {
                return base;
            } else if (Values.isFlat(example)) {
                return new ByPredicate(example, unknown);
            }
            // An element that has sets in it cannot be a predicate's argument, so the elements are numbered.
            SetValue numbers = new ByPredicate(Terms.number(0), unknown);
            return Sets.flatMap(
                    numbers, number -> Sets.of(List.of(base.arbitrary(unknown.at(Values.termsOf(number))))));
        }
    }

    /** An unknown set of flat values that are of the example's type. */
    record ByPredicate(Value example, Unknown unknown) implements SetValue {
        ByPredicate {
            example = Values.castLike(example, Undefined.VALUE);
        }

        /** Whether the two are plainly one set where the condition holds. */
        boolean equalsGiven(Term condition, ByPredicate other) {
            return example.equals(other.example)
                    && Terms.areEqualGiven(condition, unknown.scalar(Sort.BOOLEAN), other.unknown.scalar(Sort.BOOLEAN));
        }

        @Override
        public Term contains(Value value) {
            Value cast = Values.castLike(example, value);
            Term has = unknown.part("$has").at(Values.termsOf(cast)).scalar(Sort.BOOLEAN);
            return Terms.and(Values.equal(cast, value), has);
        }

        @Override
        public List<Family> families(Function<Sort, Term> newVariable) {
            Value element = Values.mapTerms(example, "", (path, term) -> newVariable.apply(term.sort));
            return List.of(new Family(Values.termsOf(element), contains(element), element));
        }
    }

    /** The functions into {@code range} whose domain is one of {@code domains}. */
    record Functions(SetValue domains, SetValue range) implements SecondOrder {
        @Override
        public Term contains(Value value) {
            SetValue domain = Values.asFunction(value).domain();
            return Terms.and(
                    domains.contains(domain), Sets.forAll(domain, key -> range.contains(Values.select(value, key))));
        }

        @Override
        public Value arbitrary(Unknown unknown) {
            SetValue domain = Values.asSet(domains.arbitrary(unknown.part("$domain")));
            Value example = domain.arbitrary(unknown);
            if (example instanceof Undefined) {
                return Sequences.EMPTY;
            } else if (!Values.isFlat(example)) {
                throw new Unsupported("a function's keys must be scalars, or records of one kind with scalars in them");
            }
            return Values.function(
                    domain, key -> range.arbitrary(unknown.at(Values.termsOf(Values.castLike(example, key)))));
        }
    }
}
