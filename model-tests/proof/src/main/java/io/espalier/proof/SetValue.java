package io.espalier.proof;

import io.espalier.proof.Term.Sort;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A set, which is known by the formula for membership and by a way to range over it. */
non-sealed interface SetValue extends Value {
    /** The elements {@code {element : variables such that guard}}. A set is a union of a few of these. */
    record Family(List<Term> variables, Term guard, Value element) {}

    Term contains(Value value);

    /**
     * Returns the elements, in terms of what {@code newVariable} gives.
     *
     * @throws Unsupported if no list of scalars can range over them, as for a set of all subsets
     */
    List<Family> families(Function<Sort, Term> newVariable);

    default List<Family> families() {
        return families(sort -> Term.variable(sort));
    }

    /** Returns an unknown value that can be any element. It may also be no element: that takes a hypothesis. */
    default Value arbitrary(Unknown unknown) {
        return anyOfFamilies(unknown);
    }

    /** Returns an arbitrary element, as the element of an unknown family for unknown values of its variables. */
    default Value anyOfFamilies(Unknown unknown) {
        List<Term> made = new ArrayList<>();
        List<Value> elements = new ArrayList<>();
        for (Family family : families(sort -> {
            made.add(unknown.part(made.isEmpty() ? "" : "$" + made.size()).scalar(sort));
            return made.get(made.size() - 1);
        })) {
            elements.add(family.element());
        }
        return unknown.among(elements);
    }

    /** Returns sets whose union is this one: for tagged records, one for each kind. */
    default List<SetValue> variants() {
        return List.of(this);
    }
}
