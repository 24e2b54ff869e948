package io.espalier.proof;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.checkerframework.checker.nullness.qual.Nullable;
import tla2sany.semantic.AtNode;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpArgNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.Subst;
import tla2sany.semantic.SubstInNode;
import tla2sany.semantic.SymbolNode;

/**
 * A node of SANY's tree in its scope. This class is all that deals with names: parameters, LET, definitions and
 * INSTANCE each expand to another expression, and arguments are passed unevaluated, as TLA+ defines.
 */
final class Expression {
    private static final String AT = "@";

    /** Their definitions are placeholders, or beyond first-order logic. */
    private static final Set<String> STANDARD_MODULES =
            Set.of("Naturals", "Integers", "Reals", "FiniteSets", "Sequences", "Bags", "TLC", "Randomization");

    private static final Set<String> PRIMITIVES =
            Set.of("Steps!Partial", "Proofs!Unfolding", "Proofs!Defined", "Proofs!BeforeLoop", "Proofs!OnePass");

    final SemanticNode node;
    final Scope scope;

    /** Kept here by {@link Translator}. A bound variable has it from the start. */
    @Nullable
    Value value;

    /** Kept here by {@link Definedness}. */
    @Nullable
    Term defined;

    /** A bound variable or an {@code @} is nothing but its value. Its node only says where it was bound. */
    private boolean isVariable;

    private @Nullable List<Expression> arguments;
    private @Nullable Expression expansion;

    Expression(SemanticNode node, Scope scope) {
        this.node = node;
        this.scope = scope;
    }

    /** Returns the operator that is applied here, if any. */
    @Nullable
    SymbolNode symbol() {
        return !isVariable && node instanceof OpApplNode application ? application.getOperator() : null;
    }

    /** Returns the definition that is applied here, unless it is of the language or a standard module. */
    @Nullable
    OpDefNode definition() {
        return symbol() instanceof OpDefNode definition && isDefinedBySpec(definition) ? definition : null;
    }

    /** Returns SANY's name for an operator of the language or a standard module, and Module!Name for any other. */
    String operator() {
        SymbolNode symbol = symbol();
        if (symbol instanceof OpDefNode definition && !isDefinedBySpec(definition)) {
            return definition.getName().toString();
        }
        return symbol == null ? "" : qualifiedName(symbol);
    }

    /** Whether this is a use of the name, with or without arguments. */
    boolean uses(SymbolNode name) {
        SymbolNode symbol = symbol();
        return symbol != null && symbol.equals(name);
    }

    boolean isConjunction() {
        return operator().equals("\\land") || operator().equals("$ConjList");
    }

    boolean isRecursiveCall() {
        return symbol() instanceof OpDefNode definition && definition.getInRecursive();
    }

    List<Expression> arguments() {
        if (arguments == null) {
            arguments = node instanceof OpApplNode application ? inScope(application.getArgs()) : List.of();
        }
        return arguments;
    }

    Expression argument(int index) {
        return arguments().get(index);
    }

    /** Returns the variables that a quantifier, CHOOSE, or a set or function constructor binds. */
    List<Variable> variables() {
        List<Variable> variables = new ArrayList<>();
        if (node instanceof OpApplNode binder && binder.getBdedQuantBounds() != null) {
            List<Expression> ranges = inScope(binder.getBdedQuantBounds());
            for (int i = 0; i < ranges.size(); i++) {
                if (binder.isBdedQuantATuple()[i]) {
                    throw new Unsupported("a tuple of bound variables").at(node);
                }
                for (FormalParamNode name : binder.getBdedQuantSymbolLists()[i]) {
                    variables.add(new Variable(name, ranges.get(i)));
                }
            }
        }
        return variables;
    }

    record Variable(FormalParamNode name, Expression range) {}

    /** Returns the body of a binder, with these values for its variables. */
    Expression body(List<Value> values) {
        Scope inner = scope;
        List<Variable> variables = variables();
        if (variables.size() != values.size()) {
            throw new Unsupported("only one bound variable is supported here").at(node);
        }
        for (int i = 0; i < values.size(); i++) {
            inner = inner.with(variables.get(i).name(), known(values.get(i)));
        }
        return new Expression(argument(0).node, inner);
    }

    /** Returns this right-hand side of an EXCEPT, with the value of its {@code @}. */
    Expression replacing(Value old) {
        return new Expression(node, scope.with(AT, known(old)));
    }

    private Expression known(Value known) {
        Expression expression = new Expression(node, scope);
        expression.isVariable = true;
        expression.value = known;
        expression.defined = Terms.TRUE;
        return expression;
    }

    /** Returns what this stands for, or null if it is a literal, a constant, or a primitive or recursive call. */
    @Nullable
    Expression expansion() {
        if (expansion == null && !isVariable) {
            expansion = expand();
        }
        return expansion;
    }

    /** Returns the body of the recursive operator that this calls. */
    Expression unfolded() {
        if (symbol() instanceof OpDefNode definition && isRecursiveCall()) {
            return call(definition, scope.outermost());
        }
        throw new Unsupported("expected a call of a RECURSIVE operator").at(node);
    }

    private @Nullable Expression expand() {
        if (node instanceof AtNode) {
            return scope.find(AT);
        } else if (node instanceof LetInNode let) {
            Scope inner = scope;
            for (OpDefNode local : let.getLets()) {
                if (local.getInRecursive()) {
                    throw new Unsupported("RECURSIVE within LET").at(node);
                }
                inner = inner.with(local, new Expression(local.getArity() == 0 ? local.getBody() : local, inner));
            }
            return new Expression(let.getBody(), inner);
        } else if (node instanceof SubstInNode instance) {
            Map<Object, Expression> substitutions = new HashMap<>();
            for (Subst substitution : instance.getSubsts()) {
                substitutions.put(substitution.getOp(), new Expression(substitution.getExpr(), scope));
            }
            return new Expression(instance.getBody(), scope.instantiated(substitutions));
        }
        return node instanceof OpApplNode application ? resolve(application.getOperator(), scope) : null;
    }

    private @Nullable Expression resolve(SymbolNode operator, Scope where) {
        Expression meaning = where.find(operator);
        if (meaning != null) {
            if (meaning.node instanceof OpArgNode passed) {
                return resolve(passed.getOp(), meaning.scope);
            }
            return meaning.node instanceof OpDefNode local ? call(local, meaning.scope) : meaning;
        }
        if (!(operator instanceof OpDefNode definition)
                || !isDefinedBySpec(definition)
                || definition.getInRecursive()
                || PRIMITIVES.contains(qualifiedName(definition))) {
            return null;
        } else if (definition.getName().toString().equals("LAMBDA")) {
            return call(definition, where);
        }
        return definition.getArity() == 0 ? where.bodyOf(definition) : call(definition, where.outermost());
    }

    private Expression call(OpDefNode definition, Scope outer) {
        Scope inner = outer;
        for (int i = 0; i < definition.getArity(); i++) {
            inner = inner.with(definition.getParams()[i], argument(i));
        }
        return new Expression(definition.getBody(), inner);
    }

    private List<Expression> inScope(SemanticNode[] nodes) {
        List<Expression> expressions = new ArrayList<>();
        for (SemanticNode each : nodes) {
            // SANY gives OTHER as a missing condition.
            if (each != null) {
                expressions.add(new Expression(each, scope));
            }
        }
        return expressions;
    }

    private static boolean isDefinedBySpec(OpDefNode definition) {
        return definition.getBody() != null
                && !STANDARD_MODULES.contains(definition.getBody().getLocation().source());
    }

    private static String qualifiedName(SymbolNode symbol) {
        return symbol.getLocation().source() + "!" + symbol.getName();
    }
}
