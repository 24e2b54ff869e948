package io.espalier.proof;

import static io.espalier.proof.Terms.and;
import static io.espalier.proof.Terms.atMost;
import static io.espalier.proof.Terms.number;

import io.espalier.proof.SetValue.Family;
import io.espalier.proof.Term.Sort;
import java.util.List;
import tla2sany.semantic.FormalParamNode;

/**
 * CHOOSE and Cardinality, whose results are unknowns with an axiom each. Two of the axioms hold only of finite sets:
 * that numbers have a least one, and what {@link #counts} says.
 */
final class Choices {
    private final Axioms axioms;

    Choices(Axioms axioms) {
        this.axioms = axioms;
    }

    /** Returns one of the candidates, provided that {@code possible} holds. */
    Value choose(SetValue candidates, Term possible) {
        Value example = candidates.anyOfFamilies(new Unknown("example", "", List.of()));
        return Opaque.apply("choice", List.of(candidates), unknown -> {
            Value chosen = Values.isFlat(example)
                    ? Values.mapTerms(
                            example, "", (path, term) -> unknown.part(path).scalar(term.sort))
                    : candidates.anyOfFamilies(unknown.part("$family"));
            axioms.add(unknown, Terms.implies(possible, () -> candidates.contains(chosen)));
            return chosen;
        });
    }

    /** Recognises {@code CHOOSE a \in numbers : \A b \in numbers : a <= b}, which any nonempty set allows. */
    static boolean isLeast(Expression choice) {
        Expression all = choice.argument(0);
        if (!all.operator().equals("$BoundedForall") || all.variables().size() != 1) {
            return false;
        }
        Expression.Variable a = choice.variables().get(0);
        Expression.Variable b = all.variables().get(0);
        Expression comparison = all.argument(0);
        return a.range().symbol() instanceof FormalParamNode numbers
                && numbers.getArity() == 0
                && b.range().uses(numbers)
                && comparison.operator().equals("\\leq")
                && comparison.argument(0).uses(a.name())
                && comparison.argument(1).uses(b.name());
    }

    Value cardinality(SetValue set) {
        if (set instanceof Sets.Conditional either) {
            return Values.ifThenElse(either.condition, cardinality(either.yes), cardinality(either.no));
        } else if (set instanceof Sets.Range range) {
            return range.size();
        }
        List<Family> families = set.families();
        if (families.isEmpty()) {
            return number(0);
        }
        return Opaque.apply("Cardinality", List.of(set), unknown -> {
            if (families.get(0).element() instanceof Term element && element.sort == Sort.NUMBER) {
                axioms.add(unknown, counts(unknown, set));
            }
            return unknown.scalar(Sort.NUMBER);
        });
    }

    /** A set of numbers is empty, or fills the range from its least to its greatest, or has a gap in that range. */
    private static Term counts(Unknown unknown, SetValue set) {
        Term size = unknown.scalar(Sort.NUMBER);
        Term gap = unknown.part("$gap").scalar(Sort.NUMBER);
        Sets.Range hull = new Sets.Range(
                unknown.part("$least").scalar(Sort.NUMBER),
                unknown.part("$greatest").scalar(Sort.NUMBER));
        Term isHull = and(and(set.contains(hull.first()), set.contains(hull.last())), Sets.isSubset(set, hull));
        Term hasGap = and(hull.contains(gap), Terms.not(set.contains(gap)));
        Term inhabited = and(and(isHull, atMost(number(1), size)), Terms.or(Terms.equal(size, hull.size()), hasGap));
        return Terms.or(inhabited, and(Terms.not(Sets.isInhabited(set)), Terms.equal(size, number(0))));
    }
}
