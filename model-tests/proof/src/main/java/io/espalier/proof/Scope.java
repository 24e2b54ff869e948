package io.espalier.proof;

import java.util.HashMap;
import java.util.Map;
import org.checkerframework.checker.nullness.qual.Nullable;
import tla2sany.semantic.OpDefNode;

/** What the names in an expression stand for. The keys are SANY's nodes, so no name can hide another. */
final class Scope {
    private final Map<Object, Expression> names;
    private final Module module;

    /** The root module, or one instance of another, with the definitions that have been used in it. */
    private record Module(Map<Object, Expression> substitutions, Map<OpDefNode, Expression> definitions) {}

    Scope() {
        this(Map.of(), new Module(Map.of(), new HashMap<>()));
    }

    private Scope(Map<Object, Expression> names, Module module) {
        this.names = names;
        this.module = module;
    }

    @Nullable
    Expression find(Object name) {
        Expression local = names.get(name);
        return local != null ? local : module.substitutions().get(name);
    }

    Scope with(Object name, Expression meaning) {
        Map<Object, Expression> more = new HashMap<>(names);
        more.put(name, meaning);
        return new Scope(more, module);
    }

    /** Returns the scope of the module's own definitions. */
    Scope outermost() {
        return new Scope(Map.of(), module);
    }

    /** Returns the body of a definition without parameters, which is thus evaluated only once. */
    Expression bodyOf(OpDefNode definition) {
        return module.definitions().computeIfAbsent(definition, key -> new Expression(key.getBody(), outermost()));
    }

    Scope instantiated(Map<Object, Expression> substitutions) {
        return new Scope(names, new Module(substitutions, new HashMap<>()));
    }

    boolean isInstance() {
        return !module.substitutions().isEmpty();
    }
}
