package io.espalier.proof;

import java.util.List;
import org.checkerframework.checker.nullness.qual.Nullable;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.TheoremNode;

/** Translates the first argument of {@code Using}, and refuses whatever is not known to be true. */
final class Facts {
    private final Translator translator;
    private final List<TheoremNode> earlier;

    Facts(Translator translator, List<TheoremNode> earlier) {
        this.translator = translator;
        this.earlier = earlier;
    }

    Term formula(Expression fact) {
        if (fact.operator().equals("Proofs!Unfolding")) {
            return translator.formula(fact);
        } else if (fact.operator().equals("Proofs!Congruence")) {
            // Equal functions may differ in what they give outside their domain.
            return Terms.implies(new Definedness(translator).of(fact), () -> translator.formula(fact));
        } else if (fact.isConjunction()) {
            return Translator.all(fact.arguments(), conjunct -> formula(conjunct));
        } else if (fact.operator().equals("$BoundedForall")) {
            return translator.forAll(fact, body -> formula(body));
        }
        OpDefNode definition = fact.definition();
        Term instance = definition == null ? null : instance(definition, fact);
        if (instance != null) {
            return instance;
        }
        Expression expansion = fact.expansion();
        if (expansion == null) {
            throw new Unsupported("no earlier theorem proves this fact").at(fact.node);
        }
        return formula(expansion);
    }

    /**
     * If an earlier theorem is {@code Setting => \A x \in S : Lemma(x)}, and the call's argument is e, returns
     * {@code Setting /\ e \in S => Lemma(e)}. The setting is optional, and there may be any number of variables.
     */
    @Nullable
    Term instance(OpDefNode lemma, Expression call) {
        if (call.scope.isInstance() || lemma.getArity() != call.arguments().size()) {
            return null;
        }
        for (TheoremNode node : earlier) {
            Expression theorem = new Expression(node.getTheorem(), call.scope.outermost());
            boolean hasSetting = theorem.operator().equals("=>");
            Expression claim = hasSetting ? theorem.argument(1) : theorem;
            if (states(claim, lemma)) {
                Term premises = hasSetting ? translator.formula(theorem.argument(0)) : Terms.TRUE;
                List<Value> values = translator.values(call.arguments());
                for (int i = 0; i < values.size(); i++) {
                    SetValue range = translator.set(claim.variables().get(i).range());
                    premises = Terms.and(premises, range.contains(values.get(i)));
                }
                // It was proved of values. Defined and BeforeLoop would see more in the arguments' text.
                return Terms.implies(premises, () -> translator.formula(values.isEmpty() ? claim : claim.body(values)));
            }
        }
        return null;
    }

    private static boolean states(Expression claim, OpDefNode lemma) {
        Expression body = claim.operator().equals("$BoundedForall") ? claim.argument(0) : claim;
        boolean states = body.uses(lemma) && claim.variables().size() == lemma.getArity();
        for (int i = 0; states && i < lemma.getArity(); i++) {
            states = body.argument(i).uses(claim.variables().get(i).name());
        }
        return states;
    }
}
