package io.espalier.proof;

import io.espalier.proof.Term.Sort;
import java.util.ArrayList;
import java.util.List;

/**
 * Names an unknown value, or a part of one. Each scalar in it is an uninterpreted function of the indices, so
 * {@code g.node[n].self} becomes {@code (g.node@.self n)}.
 *
 * @param identity tells apart unknowns of the same name
 */
record Unknown(String name, String identity, List<Term> indices) {
    /** What separates the name from the identity in a term. */
    static final char SEPARATOR = '#';

    Unknown part(String suffix) {
        return new Unknown(name + suffix, identity, indices);
    }

    Unknown at(List<Term> more) {
        List<Term> all = new ArrayList<>(indices);
        all.addAll(more);
        return new Unknown(name + "@", identity, all);
    }

    Term scalar(Sort sort) {
        return Term.of(Term.Kind.UNINTERPRETED, name + SEPARATOR + identity, sort, indices);
    }

    /** Returns one of the values, of which there may be none. */
    Value among(List<Value> values) {
        Value result = Value.Undefined.VALUE;
        for (int i = 0; i < values.size(); i++) {
            Term chosen = Terms.equal(part("$variant").scalar(Sort.NUMBER), Terms.number(i));
            result = Values.ifThenElse(chosen, values.get(i), result);
        }
        return result;
    }
}
