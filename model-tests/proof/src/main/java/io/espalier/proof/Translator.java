package io.espalier.proof;

import static io.espalier.proof.Terms.FALSE;
import static io.espalier.proof.Terms.TRUE;

import io.espalier.proof.Term.Sort;
import io.espalier.proof.Value.Undefined;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.NumeralNode;
import tla2sany.semantic.OpDeclNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.StringNode;
import tla2sany.semantic.TheoremNode;

/**
 * Evaluates TLA+ on unknown values. Wherever an expression is defined, as {@link Definedness} tells, the result is its
 * value. Elsewhere the result is some value.
 */
final class Translator {
    private final ModuleNode module;
    private final Map<OpDeclNode, Value> constants = new HashMap<>();
    private final List<TheoremNode> proved;
    private final Loops loops;
    private final Axioms axioms = new Axioms();
    private final Choices choices = new Choices(axioms);

    /** The recursive operators whose lemma is being translated. It calls them, and needs no lemma for that. */
    private final Set<String> describing = new HashSet<>();

    Translator(ModuleNode module, List<TheoremNode> proved, Loops loops) {
        this.module = module;
        this.proved = proved;
        this.loops = loops;
    }

    /** Makes a constant or variable of the module an unknown of this type, unless it is one already. */
    void declare(OpDeclNode constant, SetValue type) {
        constants.putIfAbsent(
                constant, type.arbitrary(new Unknown(constant.getName().toString(), "", List.of())));
    }

    Axioms axioms() {
        return axioms;
    }

    Facts facts() {
        return new Facts(this, proved);
    }

    Value value(Expression e) {
        Value value = e.value;
        if (value == null) {
            try {
                value = evaluate(e);
            } catch (Unsupported problem) {
                throw problem.at(e.node);
            }
            e.value = value;
        }
        return value;
    }

    Term formula(Expression e) {
        return Values.asScalar(value(e), Sort.BOOLEAN);
    }

    Term number(Expression e) {
        return Values.asScalar(value(e), Sort.NUMBER);
    }

    SetValue set(Expression e) {
        return Values.asSet(value(e));
    }

    private Value evaluate(Expression e) {
        Expression expansion = e.expansion();
        if (expansion != null) {
            return value(expansion);
        } else if (e.node instanceof NumeralNode numeral && numeral.useVal()) {
            return Terms.number(numeral.val());
        } else if (e.node instanceof StringNode string) {
            return Terms.string(string.getRep().toString());
        } else if (e.symbol() instanceof OpDeclNode constant) {
            Value value = constants.get(constant);
            if (value == null) {
                throw new Unsupported(constant.getName() + " has no type: assume " + constant.getName() + " \\in ...");
            }
            return value;
        } else if (e.isRecursiveCall()) {
            return recursiveCall(e);
        }
        return e.variables().isEmpty() ? operator(e, e.arguments()) : binder(e);
    }

    private Value operator(Expression e, List<Expression> a) {
        return switch (e.operator()) {
            case "TRUE" -> TRUE;
            case "FALSE" -> FALSE;
            case "\\lnot" -> Terms.not(formula(a.get(0)));
            case "\\land", "$ConjList" -> all(a, item -> formula(item));
            case "\\lor", "$DisjList" -> Terms.not(all(a, item -> Terms.not(formula(item))));
            case "=>" -> Terms.implies(formula(a.get(0)), () -> formula(a.get(1)));
            case "\\equiv" -> Terms.equal(formula(a.get(0)), formula(a.get(1)));
            case "=" -> Values.equal(value(a.get(0)), value(a.get(1)));
            case "/=" -> Terms.not(Values.equal(value(a.get(0)), value(a.get(1))));
            case "$IfThenElse", "$Case" -> firstArm(arms(e), result -> value(result));

            case "+" -> Terms.plus(number(a.get(0)), number(a.get(1)));
            case "-" -> Terms.minus(number(a.get(0)), number(a.get(1)));
            case "-." -> Terms.minus(Terms.number(0), number(a.get(0)));
            case "*" -> product(number(a.get(0)), number(a.get(1)));
            case "\\div" -> Terms.scale("div", number(a.get(0)), number(a.get(1)));
            case "%" -> Terms.scale("mod", number(a.get(0)), number(a.get(1)));
            case "\\leq" -> Terms.atMost(number(a.get(0)), number(a.get(1)));
            case "\\geq" -> Terms.atMost(number(a.get(1)), number(a.get(0)));
            case "<" -> Terms.not(Terms.atMost(number(a.get(1)), number(a.get(0))));
            case ">" -> Terms.not(Terms.atMost(number(a.get(0)), number(a.get(1))));

            case "$SetEnumerate" -> Sets.of(values(a));
            case ".." -> Sets.range(number(a.get(0)), number(a.get(1)));
            case "\\in" -> set(a.get(1)).contains(value(a.get(0)));
            case "\\notin" -> Terms.not(set(a.get(1)).contains(value(a.get(0))));
            case "\\subseteq" -> Sets.isSubset(set(a.get(0)), set(a.get(1)));
            case "\\union" -> Sets.union(set(a.get(0)), set(a.get(1)));
            case "\\intersect" -> Sets.filter(set(a.get(0)), x -> set(a.get(1)).contains(x));
            case "\\" -> Sets.filter(set(a.get(0)), x -> Terms.not(set(a.get(1)).contains(x)));
            case "UNION" -> Sets.flatMap(set(a.get(0)), part -> Values.asSet(part));
            case "Cardinality" -> choices.cardinality(set(a.get(0)));

            case "$RcdConstructor" -> Values.record(fields(a, field -> value(field)));
            case "$RcdSelect", "$FcnApply" -> Values.select(value(a.get(0)), value(a.get(1)));
            case "DOMAIN" -> Values.asFunction(value(a.get(0))).domain();
            case "$Except" -> except(value(a.get(0)), a.subList(1, a.size()));

            case "$Tuple" -> Sequences.of(values(a));
            case "Len" -> Sequences.length(value(a.get(0)));
            case "Append" -> Sequences.append(value(a.get(0)), value(a.get(1)));
            case "SubSeq" -> Sequences.slice(value(a.get(0)), number(a.get(1)), number(a.get(2)));

            case "BOOLEAN" -> Sets.all(Sort.BOOLEAN);
            case "STRING" -> Sets.all(Sort.STRING);
            case "Int" -> Sets.all(Sort.NUMBER);
            case "Nat" ->
                Sets.filter(Sets.all(Sort.NUMBER), n -> Terms.atMost(Terms.number(0), Values.asScalar(n, Sort.NUMBER)));
            case "SUBSET" -> new Types.Subsets(set(a.get(0)));
            case "$SetOfRcds" -> new Types.Records(fields(a, field -> set(field)));
            case "$SetOfFcns" -> new Types.Functions(Sets.of(List.of(set(a.get(0)))), set(a.get(1)));
            case "Steps!Partial" -> new Types.Functions(new Types.Subsets(set(a.get(0))), set(a.get(1)));
            case "Seq" -> Sequences.over(set(a.get(0)));

            case "Proofs!Unfolding" ->
                Values.equal(value(a.get(0)), value(a.get(0).unfolded()));
            case "Proofs!Defined" -> new Definedness(this).of(a.get(0));
            case "Proofs!BeforeLoop" -> beforeLoop(a.get(0));
            case "Proofs!OnePass" -> onePass(a.get(0));
            default -> throw new Unsupported(("cannot translate " + e.operator()).strip());
        };
    }

    private Value binder(Expression e) {
        return switch (e.operator()) {
            case "$BoundedForall" -> forAll(e, body -> formula(body));
            case "$BoundedExists" ->
                this.<Term>nest(e, List.of(), (range, inner) -> Sets.exists(range, inner), body -> formula(body));
            case "$SetOfAll" ->
                this.<SetValue>nest(
                        e,
                        List.of(),
                        (range, inner) -> Sets.flatMap(range, inner),
                        body -> Sets.of(List.of(value(body))));
            case "$SubsetOf" -> satisfying(e);
            case "$BoundedChoose" -> choices.choose(satisfying(e), canChoose(e));
            case "$FcnConstructor" ->
                Values.function(set(e.variables().get(0).range()), key -> value(e.body(List.of(key))));
            default -> throw new Unsupported("cannot translate " + e.operator());
        };
    }

    /** Returns that something holds of a binder's body, for all values of its variables. */
    Term forAll(Expression binder, Function<Expression, Term> holds) {
        return this.<Term>nest(binder, List.of(), (range, inner) -> Sets.forAll(range, inner), holds);
    }

    /** Returns the elements of a binder's range for which its body holds. */
    private SetValue satisfying(Expression binder) {
        return Sets.filter(set(binder.variables().get(0).range()), x -> formula(binder.body(List.of(x))));
    }

    private <T> T nest(
            Expression binder,
            List<Value> outer,
            BiFunction<SetValue, Function<Value, T>, T> bind,
            Function<Expression, T> body) {
        if (outer.size() == binder.variables().size()) {
            return body.apply(binder.body(outer));
        }
        SetValue range = set(binder.variables().get(outer.size()).range());
        return bind.apply(range, value -> nest(binder, Sets.joined(outer, List.of(value)), bind, body));
    }

    static Term all(List<Expression> items, Function<Expression, Term> holds) {
        Term result = TRUE;
        for (Expression item : items) {
            result = Terms.andThen(result, () -> holds.apply(item));
        }
        return result;
    }

    List<Value> values(List<Expression> items) {
        List<Value> values = new ArrayList<>();
        for (Expression item : items) {
            values.add(value(item));
        }
        return values;
    }

    private <T> SortedMap<String, T> fields(List<Expression> pairs, Function<Expression, T> meaning) {
        SortedMap<String, T> fields = new TreeMap<>();
        for (Expression pair : pairs) {
            fields.put(Values.asScalar(value(pair.argument(0)), Sort.STRING).name, meaning.apply(pair.argument(1)));
        }
        return fields;
    }

    private static Term product(Term a, Term b) {
        return a.kind == Term.Kind.LITERAL ? Terms.scale("*", b, a) : Terms.scale("*", a, b);
    }

    /** One branch of an IF or a CASE. */
    record Arm(Term condition, Expression result) {}

    /** Returns the branches. The condition of ELSE and OTHER is that no other holds. */
    List<Arm> arms(Expression e) {
        if (e.operator().equals("$IfThenElse")) {
            Term condition = Terms.abbreviate(formula(e.argument(0)));
            return List.of(new Arm(condition, e.argument(1)), new Arm(Terms.not(condition), e.argument(2)));
        }
        List<Arm> arms = new ArrayList<>();
        Term none = TRUE;
        for (Expression pair : e.arguments()) {
            List<Expression> parts = pair.arguments();
            Term condition = parts.size() == 1 ? none : Terms.abbreviate(formula(parts.get(0)));
            arms.add(new Arm(condition, parts.get(parts.size() - 1)));
            none = Terms.and(none, Terms.not(condition));
        }
        return arms;
    }

    private static Value firstArm(List<Arm> arms, Function<Expression, Value> meaning) {
        if (arms.isEmpty()) {
            return Undefined.VALUE;
        }
        Arm first = arms.get(0);
        if (first.condition().isTrue()) {
            return meaning.apply(first.result());
        }
        Value rest = firstArm(arms.subList(1, arms.size()), meaning);
        return first.condition().isFalse()
                ? rest
                : Values.ifThenElse(first.condition(), meaning.apply(first.result()), rest);
    }

    /** Each change is a pair of a path and a new value. */
    Value except(Value old, List<Expression> changes) {
        Value result = old;
        for (Expression change : changes) {
            result = replace(result, values(change.argument(0).arguments()), change.argument(1));
        }
        return result;
    }

    private Value replace(Value old, List<Value> path, Expression replacement) {
        if (path.isEmpty()) {
            return value(replacement.replacing(old));
        }
        Value part = replace(Values.select(old, path.get(0)), path.subList(1, path.size()), replacement);
        return Values.replace(old, path.get(0), part);
    }

    /** Returns that a CHOOSE has something to choose. */
    Term canChoose(Expression choice) {
        return Sets.isInhabited(
                Choices.isLeast(choice) ? set(choice.variables().get(0).range()) : satisfying(choice));
    }

    private Value recursiveCall(Expression call) {
        String name = call.operator().substring(call.operator().indexOf('!') + 1);
        OpDefNode type = module.getOpDef("TypeOf" + name);
        if (type == null || type.getArity() != 0) {
            throw new Unsupported(name + " is RECURSIVE, so TypeOf" + name + " must give the type of its result");
        } else if (call.scope.isInstance()) {
            throw new Unsupported("a RECURSIVE operator of an INSTANCE");
        }
        SetValue results = set(call.scope.bodyOf(type));
        return Opaque.apply(name, values(call.arguments()), unknown -> {
            OpDefNode lemma = module.getOpDef("About" + name);
            if (lemma != null && describing.add(name)) {
                Term instance = facts().instance(lemma, call);
                if (instance != null) {
                    axioms.add(unknown, instance);
                }
                describing.remove(name);
            }
            return results.arbitrary(unknown);
        });
    }

    private Value onePass(Expression call) {
        loops.unfolded(call.operator());
        return beforeLoop(call.unfolded());
    }

    private Value beforeLoop(Expression e) {
        Expression expansion = e.expansion();
        if (expansion != null) {
            return beforeLoop(expansion);
        } else if (e.operator().equals("$IfThenElse") || e.operator().equals("$Case")) {
            return firstArm(arms(e), result -> beforeLoop(result));
        } else if (e.isRecursiveCall()) {
            loops.stoppedAt(e.operator());
            return value(e.argument(0));
        }
        return value(e);
    }
}
