package io.espalier.proof;

import static io.espalier.proof.Terms.FALSE;
import static io.espalier.proof.Terms.TRUE;
import static io.espalier.proof.Terms.and;
import static io.espalier.proof.Terms.andThen;
import static io.espalier.proof.Terms.implies;

import io.espalier.proof.Translator.Arm;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The condition under which an expression has a value that TLA+ specifies. Connectives are read from left to right, as
 * TLC reads them. The bodies of recursive operators are not looked into.
 */
final class Definedness {
    private final Translator translator;

    Definedness(Translator translator) {
        this.translator = translator;
    }

    Term of(Expression e) {
        Term defined = e.defined;
        if (defined == null) {
            Expression expansion = e.expansion();
            defined = expansion != null ? of(expansion) : e.variables().isEmpty() ? operator(e) : binder(e);
            e.defined = defined;
        }
        return defined;
    }

    private Term operator(Expression e) {
        List<Expression> a = e.arguments();
        return switch (e.operator()) {
            case "\\land", "$ConjList", "=>" -> inTurn(a, holds -> holds);
            case "\\lor", "$DisjList" -> inTurn(a, holds -> Terms.not(holds));
            case "$IfThenElse" -> andThen(of(a.get(0)), () -> results(e));
            case "$Case" -> andThen(conditions(e), () -> and(hasOneArm(e), results(e)));
            case "$RcdSelect", "$FcnApply" ->
                andThen(each(a), () -> Values.has(translator.value(a.get(0)), translator.value(a.get(1))));
            case "$Except" -> andThen(of(a.get(0)), () -> changes(translator.value(a.get(0)), a.subList(1, a.size())));
            case "SubSeq" ->
                andThen(
                        each(a),
                        () -> Sets.isSubset(
                                Sets.range(translator.number(a.get(1)), translator.number(a.get(2))),
                                Values.asFunction(translator.value(a.get(0))).domain()));
            case "Proofs!OnePass", "Proofs!Unfolding" -> of(a.get(0).unfolded());
            default -> each(a);
        };
    }

    private Term binder(Expression e) {
        Term result = TRUE;
        for (Expression.Variable variable : e.variables()) {
            result = and(result, of(variable.range()));
        }
        result = andThen(result, () -> translator.forAll(e, body -> of(body)));
        return e.operator().equals("$BoundedChoose") ? andThen(result, () -> translator.canChoose(e)) : result;
    }

    private Term each(List<Expression> items) {
        return Translator.all(items, item -> of(item));
    }

    /** Each operand matters only if {@code goesOn} holds of those before it. */
    private Term inTurn(List<Expression> operands, UnaryOperator<Term> goesOn) {
        Expression first = operands.get(0);
        List<Expression> rest = operands.subList(1, operands.size());
        return rest.isEmpty()
                ? of(first)
                : andThen(
                        of(first), () -> implies(goesOn.apply(translator.formula(first)), () -> inTurn(rest, goesOn)));
    }

    private Term conditions(Expression cases) {
        return Translator.all(cases.arguments(), arm -> arm.arguments().size() == 1 ? TRUE : of(arm.argument(0)));
    }

    private Term hasOneArm(Expression cases) {
        Term some = FALSE;
        Term several = FALSE;
        for (Arm arm : translator.arms(cases)) {
            several = Terms.or(several, and(some, arm.condition()));
            some = Terms.or(some, arm.condition());
        }
        return and(some, Terms.not(several));
    }

    private Term results(Expression e) {
        Term result = TRUE;
        for (Arm arm : translator.arms(e)) {
            result = and(result, implies(arm.condition(), () -> of(arm.result())));
        }
        return result;
    }

    private Term changes(Value old, List<Expression> changes) {
        Expression first = changes.get(0);
        Term defined = change(old, first.argument(0).arguments(), first.argument(1));
        return changes.size() == 1
                ? defined
                : andThen(
                        defined,
                        () -> changes(translator.except(old, List.of(first)), changes.subList(1, changes.size())));
    }

    /** TLA+ lets an EXCEPT outside the domain change nothing. That is a mistake in a spec, so it counts as one here. */
    private Term change(Value old, List<Expression> path, Expression replacement) {
        if (path.isEmpty()) {
            return of(replacement.replacing(old));
        }
        Value key = translator.value(path.get(0));
        return andThen(
                and(of(path.get(0)), Values.has(old, key)),
                () -> change(Values.select(old, key), path.subList(1, path.size()), replacement));
    }
}
