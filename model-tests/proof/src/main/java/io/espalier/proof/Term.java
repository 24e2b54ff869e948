package io.espalier.proof;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * A first-order term, built by {@link Terms}. Terms that are alike are one object, because written out as trees they
 * would be exponentially large. The table of them is shared, so the prover runs on one thread.
 */
final class Term implements Value {
    enum Sort {
        BOOLEAN,
        NUMBER,
        STRING
    }

    enum Kind {
        LITERAL,
        VARIABLE,
        /** One of SMT-LIB's own operators. */
        BUILT_IN,
        UNINTERPRETED,
        /** Its arguments are the variables, and then the body. */
        QUANTIFIER,
        /** Equal to its one argument, but a constant to the solver. */
        ABBREVIATION
    }

    private static final Map<Term, WeakReference<Term>> INTERNED = new WeakHashMap<>();
    private static long variableCount;

    final Kind kind;
    final String name;
    final Sort sort;
    final List<Term> arguments;
    private final int hash;
    private List<Term> free = List.of();
    private int depth;

    private Term(Kind kind, String name, Sort sort, List<Term> arguments) {
        this.kind = kind;
        this.name = name;
        this.sort = sort;
        this.arguments = List.copyOf(arguments);
        this.hash = Objects.hash(kind, name, sort, arguments);
    }

    static Term of(Kind kind, String name, Sort sort, List<Term> arguments) {
        Term term = new Term(kind, name, sort, arguments);
        WeakReference<Term> reference = INTERNED.get(term);
        Term earlier = reference == null ? null : reference.get();
        if (earlier != null) {
            return earlier;
        }
        term.summarizeArguments();
        INTERNED.put(term, new WeakReference<>(term));
        return term;
    }

    /** Returns a variable that no term has used, so that no quantifier can capture it. */
    static Term variable(Sort sort) {
        return of(Kind.VARIABLE, Long.toString(++variableCount), sort, List.of());
    }

    private void summarizeArguments() {
        List<Term> variables = new ArrayList<>(kind == Kind.VARIABLE ? List.of(this) : List.of());
        for (Term argument : arguments) {
            variables.removeAll(argument.free);
            variables.addAll(argument.free);
            depth = Math.max(depth, argument.depth);
        }
        variables.removeAll(boundVariables());
        free = List.copyOf(variables);
        depth = kind == Kind.QUANTIFIER ? depth + 1 : kind == Kind.ABBREVIATION ? 0 : depth;
    }

    List<Term> freeVariables() {
        return free;
    }

    List<Term> boundVariables() {
        return kind == Kind.QUANTIFIER ? arguments.subList(0, arguments.size() - 1) : List.of();
    }

    /** Returns how deeply quantifiers are nested in this term, outside abbreviations. */
    int quantifierDepth() {
        return depth;
    }

    /** Returns this term with the i-th of these variables named after {@code prefix} and i. */
    Term renaming(List<Term> variables, String prefix) {
        Map<Term, Term> renamed = new HashMap<>();
        for (Term variable : variables) {
            renamed.put(variable, of(Kind.VARIABLE, prefix + "." + renamed.size(), variable.sort, List.of()));
        }
        return rename(variables, renamed);
    }

    private Term rename(List<Term> variables, Map<Term, Term> renamed) {
        if (Collections.disjoint(free, variables) && Collections.disjoint(boundVariables(), variables)) {
            return this;
        }
        Term result = renamed.get(this);
        if (result == null) {
            List<Term> parts = new ArrayList<>();
            for (Term argument : arguments) {
                parts.add(argument.rename(variables, renamed));
            }
            result = of(kind, name, sort, parts);
            renamed.put(this, result);
        }
        return result;
    }

    boolean isBuiltIn(String operator) {
        return kind == Kind.BUILT_IN && name.equals(operator);
    }

    boolean isTrue() {
        return equals(Terms.TRUE);
    }

    boolean isFalse() {
        return equals(Terms.FALSE);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Term term
                        && hash == term.hash
                        && kind == term.kind
                        && sort == term.sort
                        && name.equals(term.name)
                        && arguments.equals(term.arguments));
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
