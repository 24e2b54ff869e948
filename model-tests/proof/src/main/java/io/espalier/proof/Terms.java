package io.espalier.proof;

import io.espalier.proof.Term.Kind;
import io.espalier.proof.Term.Sort;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Builds terms. What is known without a solver is worked out here, so that dead branches are never translated. */
final class Terms {
    static final Term TRUE = Term.of(Kind.LITERAL, "true", Sort.BOOLEAN, List.of());
    static final Term FALSE = Term.of(Kind.LITERAL, "false", Sort.BOOLEAN, List.of());

    private Terms() {}

    static Term number(int number) {
        return Term.of(Kind.LITERAL, Integer.toString(number), Sort.NUMBER, List.of());
    }

    static Term string(String text) {
        return Term.of(Kind.LITERAL, text, Sort.STRING, List.of());
    }

    static Term not(Term a) {
        if (a.kind == Kind.LITERAL) {
            return a.isTrue() ? FALSE : TRUE;
        }
        return a.isBuiltIn("not") ? a.arguments.get(0) : builtIn("not", Sort.BOOLEAN, a);
    }

    static Term and(Term a, Term b) {
        if (a.isFalse() || b.isTrue() || a.equals(b)) {
            return a;
        }
        return a.isTrue() || b.isFalse() ? b : builtIn("and", Sort.BOOLEAN, a, b);
    }

    static Term or(Term a, Term b) {
        if (a.isTrue() || b.isFalse() || a.equals(b)) {
            return a;
        }
        return a.isFalse() || b.isTrue() ? b : builtIn("or", Sort.BOOLEAN, a, b);
    }

    /** As in TLC, the second operand need make sense only where the first holds. */
    static Term andThen(Term a, Supplier<Term> b) {
        return a.isFalse() ? FALSE : and(a, b.get());
    }

    static Term implies(Term a, Supplier<Term> b) {
        return a.isFalse() ? TRUE : or(not(a), b.get());
    }

    static Term ifThenElse(Term condition, Term a, Term b) {
        requireOneSort(a, b);
        if (condition.isTrue() || a.equals(b)) {
            return a;
        } else if (condition.isFalse() || areEqualGiven(condition, a, b)) {
            // The second case is a field that an EXCEPT has left alone.
            return b;
        } else if (a.sort == Sort.BOOLEAN && a.kind == Kind.LITERAL) {
            return a.isTrue() ? or(condition, b) : and(not(condition), b);
        } else if (b.sort == Sort.BOOLEAN && b.kind == Kind.LITERAL) {
            return b.isTrue() ? or(not(condition), a) : and(condition, a);
        }
        return builtIn("ite", a.sort, condition, a, b);
    }

    static Term equal(Term a, Term b) {
        requireOneSort(a, b);
        if (a.equals(b)) {
            return TRUE;
        } else if (a.kind == Kind.LITERAL && b.kind == Kind.LITERAL) {
            return FALSE;
        } else if (a.sort == Sort.BOOLEAN && a.kind == Kind.LITERAL) {
            return a.isTrue() ? b : not(b);
        } else if (a.kind == Kind.LITERAL) {
            return equal(b, a);
        } else if (b.sort == Sort.STRING && b.kind == Kind.LITERAL && a.isBuiltIn("ite")) {
            // Tells that a record is not of some kind, before a field of that kind is asked for.
            return ifThenElse(a.arguments.get(0), equal(a.arguments.get(1), b), equal(a.arguments.get(2), b));
        }
        return builtIn("=", Sort.BOOLEAN, a, b);
    }

    static Term atMost(Term a, Term b) {
        if (a.kind == Kind.LITERAL && b.kind == Kind.LITERAL) {
            return Integer.parseInt(a.name) <= Integer.parseInt(b.name) ? TRUE : FALSE;
        }
        return builtIn("<=", Sort.BOOLEAN, a, b);
    }

    static Term plus(Term a, Term b) {
        return builtIn("+", Sort.NUMBER, a, b);
    }

    static Term minus(Term a, Term b) {
        return builtIn("-", Sort.NUMBER, a, b);
    }

    /** Multiplies or divides. TLA+ and SMT-LIB agree on a positive divisor, and a literal keeps the logic linear. */
    static Term scale(String operator, Term a, Term factor) {
        if (factor.kind != Kind.LITERAL || Integer.parseInt(factor.name) <= 0) {
            throw new Unsupported("a factor or divisor must be a positive literal");
        }
        return builtIn(operator, Sort.NUMBER, a, factor);
    }

    static Term forAll(List<Term> variables, Term body) {
        return forAll(variables, FALSE, body);
    }

    /**
     * Returns that {@code exempt \/ body} holds for all values, with the quantifiers within the body pulled out. The
     * solver instantiates a quantifier from the terms that its body mentions, and a mere range mentions none.
     */
    private static Term forAll(List<Term> variables, Term exempt, Term body) {
        List<Term> parts = body.arguments;
        if (body.quantifierDepth() == 0 || Collections.disjoint(variables, body.freeVariables())) {
            return quantifier("forall", variables, or(exempt, body));
        } else if (body.isBuiltIn("and")) {
            return and(forAll(variables, exempt, parts.get(0)), forAll(variables, exempt, parts.get(1)));
        } else if (body.isBuiltIn("or") && parts.get(0).quantifierDepth() == 0) {
            return forAll(variables, or(exempt, parts.get(0)), parts.get(1));
        } else if (body.kind == Kind.QUANTIFIER && body.name.equals("forall")) {
            return forAll(Sets.joined(variables, body.boundVariables()), exempt, parts.get(parts.size() - 1));
        }
        return quantifier("forall", variables, or(exempt, body));
    }

    static Term exists(List<Term> variables, Term body) {
        return quantifier("exists", variables, body);
    }

    /** A condition is copied into every field of a state that it chooses, and z3 would work on each copy. */
    static Term abbreviate(Term condition) {
        return condition.quantifierDepth() > 0 && condition.freeVariables().isEmpty()
                ? Term.of(Kind.ABBREVIATION, "", Sort.BOOLEAN, List.of(condition))
                : condition;
    }

    /**
     * Bound variables are named after the depth of their quantifier. So formulas that differ only in those names are
     * one term, and no quantifier within the body binds the same name.
     */
    private static Term quantifier(String name, List<Term> variables, Term body) {
        List<Term> used = new ArrayList<>(variables);
        used.retainAll(body.freeVariables());
        if (used.isEmpty()) {
            return body;
        }
        return Term.of(Kind.QUANTIFIER, name, Sort.BOOLEAN, Sets.joined(used, List.of(body)))
                .renaming(used, "bound" + body.quantifierDepth());
    }

    /** Whether {@code a} and {@code b} are {@code f(y)} and {@code f(x)}, and the condition is {@code x = y}. */
    static boolean areEqualGiven(Term condition, Term a, Term b) {
        boolean equal = condition.isBuiltIn("=")
                && a.kind == Kind.UNINTERPRETED
                && b.kind == Kind.UNINTERPRETED
                && a.name.equals(b.name)
                && a.arguments.size() == b.arguments.size();
        for (int i = 0; equal && i < a.arguments.size(); i++) {
            List<Term> pair = List.of(a.arguments.get(i), b.arguments.get(i));
            equal = pair.get(0).equals(pair.get(1)) || condition.arguments.containsAll(pair);
        }
        return equal;
    }

    private static Term builtIn(String name, Sort sort, Term... arguments) {
        return Term.of(Kind.BUILT_IN, name, sort, List.of(arguments));
    }

    private static void requireOneSort(Term a, Term b) {
        if (a.sort != b.sort) {
            throw new Unsupported("a " + a.sort + " meets a " + b.sort);
        }
    }
}
