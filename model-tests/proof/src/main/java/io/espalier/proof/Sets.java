package io.espalier.proof;

import static io.espalier.proof.Terms.FALSE;
import static io.espalier.proof.Terms.TRUE;

import io.espalier.proof.SetValue.Family;
import io.espalier.proof.Term.Sort;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** The operators on sets, and quantifiers. */
final class Sets {
    static final SetValue EMPTY = new Listed(List.of());

    private Sets() {}

    static SetValue of(List<Value> elements) {
        return new Listed(elements);
    }

    static SetValue all(Sort sort) {
        return new All(sort);
    }

    static SetValue range(Term first, Term last) {
        return Terms.atMost(first, last).isFalse() ? EMPTY : new Range(first, last);
    }

    static SetValue union(SetValue a, SetValue b) {
        return a.equals(EMPTY) ? b : b.equals(EMPTY) ? a : new Union(a, b);
    }

    static SetValue filter(SetValue set, Function<Value, Term> keeps) {
        return set.equals(EMPTY) ? EMPTY : new Filtered(set, keeps);
    }

    static SetValue conditional(Term condition, SetValue yes, SetValue no) {
        return yes instanceof Types.ByPredicate a && no instanceof Types.ByPredicate b && a.equalsGiven(condition, b)
                ? no
                : new Conditional(condition, yes, no);
    }

    /** Returns {@code UNION {part(x) : x \in set}}. */
    static SetValue flatMap(SetValue set, Function<Value, SetValue> part) {
        return new FlatMapped(set, part);
    }

    static Term forAll(SetValue set, Function<Value, Term> holds) {
        Term result = TRUE;
        for (Family family : set.families()) {
            Term body = Terms.implies(family.guard(), () -> holds.apply(family.element()));
            result = Terms.and(result, Terms.forAll(family.variables(), body));
        }
        return result;
    }

    static Term exists(SetValue set, Function<Value, Term> holds) {
        Term result = FALSE;
        for (Family family : set.families()) {
            Term body = Terms.andThen(family.guard(), () -> holds.apply(family.element()));
            result = Terms.or(result, Terms.exists(family.variables(), body));
        }
        return result;
    }

    static Term isSubset(SetValue a, SetValue b) {
        return a.equals(b) ? TRUE : forAll(a, element -> b.contains(element));
    }

    static Term isInhabited(SetValue set) {
        return exists(set, element -> TRUE);
    }

    private record Listed(List<Value> elements) implements SetValue {
        @Override
        public Term contains(Value value) {
            return exists(this, element -> Values.equal(value, element));
        }

        @Override
        public List<Family> families(Function<Sort, Term> newVariable) {
            List<Family> families = new ArrayList<>();
            for (Value element : elements) {
                families.add(new Family(List.of(), TRUE, element));
            }
            return families;
        }
    }

    private record All(Sort sort) implements SetValue {
        @Override
        public Term contains(Value value) {
            var unused = Values.asScalar(value, sort);
            return TRUE;
        }

        @Override
        public List<Family> families(Function<Sort, Term> newVariable) {
            Term variable = newVariable.apply(sort);
            return List.of(new Family(List.of(variable), TRUE, variable));
        }
    }

    record Range(Term first, Term last) implements SetValue {
        @Override
        public Term contains(Value value) {
            Term number = Values.asScalar(value, Sort.NUMBER);
            return Terms.and(Terms.atMost(first, number), Terms.atMost(number, last));
        }

        @Override
        public List<Family> families(Function<Sort, Term> newVariable) {
            Term variable = newVariable.apply(Sort.NUMBER);
            return List.of(new Family(List.of(variable), contains(variable), variable));
        }

        Term size() {
            Term size = Terms.plus(Terms.minus(last, first), Terms.number(1));
            return Terms.ifThenElse(Terms.atMost(first, last), size, Terms.number(0));
        }
    }

    /** A set that is built from others. It remembers its answers, because the same part occurs in many sets. */
    private abstract static class Derived implements SetValue {
        private final Function<Value, Term> membership;

        Derived(Function<Value, Term> membership) {
            this.membership = Values.remembering(membership);
        }

        @Override
        public Term contains(Value value) {
            return membership.apply(value);
        }
    }

    /**
     * A union of parts, each under a condition. A step adds to a set on some branches and not on others, and listing
     * each part once keeps the number of families from doubling with each branch.
     */
    private abstract static class Assembled extends Derived {
        private final Map<SetValue, Term> parts;

        Assembled(Function<Value, Term> membership, SetValue a, SetValue b, BinaryOperator<Term> combine) {
            super(membership);
            Map<SetValue, Term> combined = new LinkedHashMap<>(partsOf(a));
            combined.putAll(partsOf(b));
            combined.replaceAll((part, either) -> combine.apply(
                    partsOf(a).getOrDefault(part, FALSE), partsOf(b).getOrDefault(part, FALSE)));
            parts = combined;
        }

        private static Map<SetValue, Term> partsOf(SetValue set) {
            return set instanceof Assembled assembled ? assembled.parts : Map.of(set, TRUE);
        }

        @Override
        public List<Family> families(Function<Sort, Term> newVariable) {
            List<Family> families = new ArrayList<>();
            parts.forEach((part, condition) ->
                    families.addAll(filter(part, element -> condition).families(newVariable)));
            return families;
        }
    }

    private static final class Union extends Assembled {
        private final SetValue a;
        private final SetValue b;

        Union(SetValue a, SetValue b) {
            super(value -> Terms.or(a.contains(value), b.contains(value)), a, b, (inA, inB) -> Terms.or(inA, inB));
            this.a = a;
            this.b = b;
        }

        @Override
        public Value arbitrary(Unknown unknown) {
            List<Value> choices = new ArrayList<>();
            for (SetValue variant : variants()) {
                // Records share the fields that they have in common, which spares the solver a case for each kind.
                boolean shares = variant instanceof Types.Records;
                choices.add(variant.arbitrary(shares ? unknown : unknown.part("$" + choices.size())));
            }
            return unknown.among(choices);
        }

        @Override
        public List<SetValue> variants() {
            return joined(a.variants(), b.variants());
        }
    }

    private static final class Filtered extends Derived {
        private final SetValue set;
        private final Function<Value, Term> keeps;

        Filtered(SetValue set, Function<Value, Term> keeps) {
            super(value -> Terms.andThen(set.contains(value), () -> keeps.apply(value)));
            this.set = set;
            this.keeps = keeps;
        }

        @Override
        public List<Family> families(Function<Sort, Term> newVariable) {
            List<Family> families = new ArrayList<>();
            for (Family family : set.families(newVariable)) {
                Term guard = Terms.and(family.guard(), keeps.apply(family.element()));
                if (!guard.isFalse()) {
                    families.add(new Family(family.variables(), guard, family.element()));
                }
            }
            return families;
        }

        @Override
        public Value arbitrary(Unknown unknown) {
            return set.arbitrary(unknown);
        }
    }

    static final class Conditional extends Assembled {
        final Term condition;
        final SetValue yes;
        final SetValue no;

        private Conditional(Term condition, SetValue yes, SetValue no) {
            super(
                    value -> Terms.ifThenElse(condition, yes.contains(value), no.contains(value)),
                    yes,
                    no,
                    (inYes, inNo) -> Terms.ifThenElse(condition, inYes, inNo));
            this.condition = condition;
            this.yes = yes;
            this.no = no;
        }
    }

    private static final class FlatMapped extends Derived {
        private final SetValue set;
        private final Function<Value, SetValue> part;

        FlatMapped(SetValue set, Function<Value, SetValue> part) {
            super(value -> exists(set, element -> part.apply(element).contains(value)));
            this.set = set;
            this.part = part;
        }

        @Override
        public List<Family> families(Function<Sort, Term> newVariable) {
            List<Family> families = new ArrayList<>();
            for (Family outer : set.families(newVariable)) {
                for (Family inner : part.apply(outer.element()).families(newVariable)) {
                    Term guard = Terms.and(outer.guard(), inner.guard());
                    families.add(new Family(joined(outer.variables(), inner.variables()), guard, inner.element()));
                }
            }
            return families;
        }
    }

    static <T> List<T> joined(List<T> a, List<T> b) {
        List<T> both = new ArrayList<>(a);
        both.addAll(b);
        return both;
    }
}
