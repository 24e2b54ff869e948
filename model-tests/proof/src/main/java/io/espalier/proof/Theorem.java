package io.espalier.proof;

import io.espalier.proof.Term.Sort;
import io.espalier.proof.Value.Field;
import io.espalier.proof.Value.RecordValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpDeclNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.TheoremNode;

/** Takes one theorem apart into obligations. These are all the rules of inference outside the solver. */
final class Theorem {
    private static final Set<String> HINTS = Set.of("Proofs!Using", "Proofs!ByInduction", "Proofs!ForExample");

    private final Translator translator;
    private final Map<String, Goal> goals = new LinkedHashMap<>();

    /** What is assumed at some point within the theorem. */
    private record Context(String name, Term hypotheses, Term example, int unknowns) {
        Context named(String part) {
            return part.isEmpty() ? this : new Context(name + "/" + part, hypotheses, example, unknowns);
        }

        Context assuming(Term hypothesis) {
            return new Context(name, Terms.and(hypotheses, hypothesis), example, unknowns);
        }

        Context narrowedTo(Term more) {
            return new Context(name, hypotheses, Terms.and(example, more), unknowns);
        }

        Unknown nextUnknown(Expression.Variable variable) {
            return new Unknown(variable.name().getName().toString(), Integer.toString(unknowns), List.of());
        }

        Context withUnknown(Term membership) {
            return new Context(name, Terms.and(hypotheses, membership), example, unknowns + 1);
        }
    }

    private record Goal(Context context, Term claim) {}

    private Theorem(ModuleNode module, List<TheoremNode> earlier, Loops loops) {
        translator = new Translator(module, earlier, loops);
    }

    static Theorem of(ModuleNode module, TheoremNode node, List<TheoremNode> earlier, Loops loops) {
        if (node.getName() == null) {
            throw new Unsupported("a theorem needs a name").at(node);
        }
        Theorem theorem = new Theorem(module, earlier, loops);
        Expression statement = new Expression(node.getTheorem(), new Scope());
        if (statement.operator().equals("=>")) {
            theorem.declareConstants(statement.argument(0));
        }
        theorem.prove(statement, new Context(node.getName().toString(), Terms.TRUE, Terms.TRUE, 0), false);
        return theorem;
    }

    /** Returns the scripts that must be unsatisfiable. */
    List<Obligation> obligations() {
        List<Obligation> obligations = new ArrayList<>();
        goals.forEach((name, goal) ->
                obligations.add(ask(name, Terms.and(goal.context().hypotheses(), Terms.not(goal.claim())))));
        return obligations;
    }

    /** Returns the scripts that must be satisfiable, or else some obligation would hold for want of a case. */
    List<Obligation> hypotheses() {
        List<Obligation> hypotheses = new ArrayList<>();
        Set<Term> asked = new HashSet<>();
        goals.forEach((name, goal) -> {
            if (asked.add(goal.context().hypotheses())) {
                hypotheses.add(ask(
                        name,
                        Terms.and(goal.context().hypotheses(), goal.context().example())));
            }
        });
        return hypotheses;
    }

    private Obligation ask(String name, Term formula) {
        return new Obligation(name, Script.asserting(formula, translator.axioms()));
    }

    private void declareConstants(Expression hypothesis) {
        Expression expansion = hypothesis.expansion();
        if (expansion != null) {
            declareConstants(expansion);
        } else if (hypothesis.isConjunction()) {
            for (Expression conjunct : hypothesis.arguments()) {
                declareConstants(conjunct);
            }
        } else if (hypothesis.operator().equals("\\in")
                && hypothesis.argument(0).symbol() instanceof OpDeclNode constant
                && constant.getArity() == 0
                && !hypothesis.scope.isInstance()) {
            translator.declare(constant, translator.set(hypothesis.argument(1)));
        }
    }

    /** {@code isNamed} says whether the context's name is that of this very claim. */
    private void prove(Expression claim, Context context, boolean isNamed) {
        List<Expression> a = claim.arguments();
        switch (claim.operator()) {
            case "\\land", "$ConjList" -> a.forEach(conjunct -> prove(conjunct, context, false));
            case "=>" -> prove(a.get(1), context.assuming(translator.formula(a.get(0))), isNamed);
            case "$BoundedForall" -> proveForAll(claim, List.of(), context, isNamed);
            case "Proofs!Using" ->
                prove(a.get(1), context.assuming(translator.facts().formula(a.get(0))), isNamed);
            case "Proofs!ForExample" -> prove(a.get(1), context.narrowedTo(translator.formula(a.get(0))), isNamed);
            case "Proofs!ByInduction" -> proveByInduction(claim, context, isNamed);
            default -> proveApplication(claim, context, isNamed);
        }
    }

    private void proveApplication(Expression claim, Context context, boolean isNamed) {
        OpDefNode definition = claim.definition();
        Expression expansion = claim.expansion();
        if (definition != null) {
            Context named = context.named(definition.getName().toString());
            if (expansion != null && hasParts(expansion)) {
                prove(expansion, named, true);
            } else {
                addGoal(claim, named);
            }
        } else if (expansion != null) {
            prove(expansion, context, isNamed);
        } else {
            addGoal(
                    claim,
                    isNamed
                            ? context
                            : context.named("line" + claim.node.getLocation().beginLine()));
        }
    }

    /** Whether a definition's body is a list of named conjuncts, or leads to a hint. Others go to the solver whole. */
    private static boolean hasParts(Expression body) {
        return body.node instanceof LetInNode let
                ? hasParts(new Expression(let.getBody(), body.scope))
                : (body.isConjunction() && isNamed(body)) || leadsToHint(body);
    }

    private static boolean leadsToHint(Expression body) {
        if (body.node instanceof LetInNode let) {
            return leadsToHint(new Expression(let.getBody(), body.scope));
        }
        return switch (body.operator()) {
            case "$BoundedForall" -> leadsToHint(body.argument(0));
            case "=>" -> leadsToHint(body.argument(1));
            default -> HINTS.contains(body.operator());
        };
    }

    private static boolean isNamed(Expression conjunct) {
        return conjunct.isConjunction()
                ? conjunct.arguments().stream().allMatch(part -> isNamed(part))
                : conjunct.definition() != null;
    }

    private void proveForAll(Expression claim, List<Value> chosen, Context context, boolean isNamed) {
        if (chosen.size() == claim.variables().size()) {
            prove(claim.body(chosen), context, isNamed);
            return;
        }
        Expression.Variable variable = claim.variables().get(chosen.size());
        List<SetValue> variants = translator.set(variable.range()).variants();
        for (SetValue variant : variants) {
            Value value = variant.arbitrary(context.nextUnknown(variable));
            Context inner = context.withUnknown(variant.contains(value))
                    .named(variants.size() == 1 ? "" : String.join(".", tagsOf(value)));
            proveForAll(claim, Sets.joined(chosen, List.of(value)), inner, isNamed);
        }
    }

    private static List<String> tagsOf(Value value) {
        List<String> tags = new ArrayList<>();
        if (value instanceof Term term && term.kind == Term.Kind.LITERAL && term.sort == Sort.STRING) {
            tags.add(term.name);
        } else if (value instanceof RecordValue record) {
            for (Field field : record.fields().values()) {
                tags.addAll(tagsOf(field.value()));
            }
        }
        return tags;
    }

    private void proveByInduction(Expression hint, Context context, boolean isNamed) {
        Expression claim = hint.expansion();
        if (claim == null || !claim.operator().equals("$BoundedForall")) {
            throw new Unsupported("ByInduction must be defined as \\A n \\in Nat : Claim(n)").at(hint.node);
        }
        Term n = context.nextUnknown(claim.variables().get(0)).scalar(Sort.NUMBER);
        SetValue smaller = Sets.range(Terms.number(0), Terms.minus(n, Terms.number(1)));
        Context step = context.withUnknown(Terms.atMost(Terms.number(0), n))
                .assuming(Sets.forAll(smaller, m -> translator.formula(claim.body(List.of(m)))));
        prove(claim.body(List.of(n)), step, isNamed);
    }

    private void addGoal(Expression claim, Context context) {
        String name = context.name();
        for (int i = 2; goals.containsKey(name); i++) {
            name = context.name() + "~" + i;
        }
        goals.put(name, new Goal(context, context.hypotheses().isFalse() ? Terms.TRUE : translator.formula(claim)));
    }
}
