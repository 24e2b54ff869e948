package io.espalier.proof;

import java.util.SortedMap;
import java.util.function.UnaryOperator;

/** A TLA+ value that may depend on unknowns. Records, functions and sets exist only here: the solver sees terms. */
sealed interface Value permits Term, SetValue, Value.RecordValue, Value.FunctionValue, Value.Undefined {
    record RecordValue(SortedMap<String, Field> fields) implements Value {}

    /** A record that may be of several kinds has the fields of all, each with the condition for its presence. */
    record Field(Term present, Value value) {}

    /** Outside the domain, {@code at} gives some value. A sequence is a function on 1..n. */
    record FunctionValue(SetValue domain, UnaryOperator<Value> at) implements Value {}

    /** What an empty function or set yields, where not even the type is known. It can stand in for any value. */
    enum Undefined implements Value {
        VALUE
    }
}
