package io.espalier.proof;

import static io.espalier.proof.Terms.number;

import io.espalier.proof.Term.Sort;
import io.espalier.proof.Value.FunctionValue;
import java.util.List;
import java.util.function.Function;

/** The operators of the standard module Sequences. */
final class Sequences {
    static final FunctionValue EMPTY = new FunctionValue(Sets.EMPTY, key -> Value.Undefined.VALUE);

    private Sequences() {}

    /** Returns {@code Seq(elements)}. */
    static SetValue over(SetValue elements) {
        return new Types.Functions(new Domains(), elements);
    }

    /** The sets 1 .. n. */
    private static final class Domains implements SetValue {
        @Override
        public Term contains(Value domain) {
            var unused = lengthOf(Values.asSet(domain));
            return Terms.TRUE;
        }

        @Override
        public List<Family> families(Function<Sort, Term> newVariable) {
            Term length = newVariable.apply(Sort.NUMBER);
            return List.of(new Family(List.of(length), Terms.TRUE, upTo(length)));
        }
    }

    static Value of(List<Value> elements) {
        Value sequence = EMPTY;
        for (int i = 0; i < elements.size(); i++) {
            sequence = endingWith(sequence, number(i + 1), elements.get(i));
        }
        return sequence;
    }

    static Value append(Value sequence, Value element) {
        return endingWith(sequence, Terms.plus(length(sequence), number(1)), element);
    }

    static Value slice(Value sequence, Term first, Term last) {
        Term skipped = Terms.minus(first, number(1));
        return Values.function(
                upTo(Terms.minus(last, skipped)),
                index -> Values.select(sequence, Terms.plus(skipped, Values.asScalar(index, Sort.NUMBER))));
    }

    static Term length(Value sequence) {
        return lengthOf(Values.asFunction(sequence).domain());
    }

    private static Term lengthOf(SetValue domain) {
        if (domain.equals(Sets.EMPTY)) {
            return number(0);
        } else if (domain instanceof Sets.Range range && range.first().equals(number(1))) {
            return range.size();
        } else if (domain instanceof Sets.Conditional either) {
            return Terms.ifThenElse(either.condition, lengthOf(either.yes), lengthOf(either.no));
        }
        throw new Unsupported("expected a sequence, whose domain is written 1 .. n");
    }

    private static Value endingWith(Value sequence, Term length, Value last) {
        return Values.function(
                upTo(length),
                index -> Values.ifThenElse(Values.equal(index, length), last, Values.select(sequence, index)));
    }

    private static SetValue upTo(Value length) {
        return Sets.range(number(1), Values.asScalar(length, Sort.NUMBER));
    }
}
