package io.espalier.proof;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What is known of the results of {@link Opaque} calls. A script asserts only the axioms of the calls in it. */
final class Axioms {
    private final Map<String, Map<Term, Term>> byIdentity = new HashMap<>();

    /** The formula must be true for all values of its free variables. */
    void add(Unknown result, Term formula) {
        byIdentity
                .computeIfAbsent(result.identity(), identity -> new LinkedHashMap<>())
                .putIfAbsent(key(result.indices()), Terms.forAll(formula.freeVariables(), formula));
    }

    /** Returns the axioms of the results that this uninterpreted term is part of. */
    List<Term> about(Term term) {
        List<Term> axioms = new ArrayList<>();
        String identity = term.name.substring(term.name.indexOf(Unknown.SEPARATOR) + 1);
        byIdentity.getOrDefault(identity, Map.of()).forEach((key, axiom) -> {
            if (key(term.arguments.subList(0, key.arguments.size())).equals(key)) {
                axioms.add(axiom);
            }
        });
        return axioms;
    }

    /** The variables in a call are renamed when a quantifier binds them, so their names must not matter. */
    private static Term key(List<Term> indices) {
        Term call = Term.of(Term.Kind.UNINTERPRETED, "", Term.Sort.BOOLEAN, indices);
        return call.renaming(call.freeVariables(), "key");
    }
}
