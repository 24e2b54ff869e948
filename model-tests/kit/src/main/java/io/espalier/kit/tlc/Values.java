package io.espalier.kit.tlc;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.checkerframework.checker.nullness.qual.Nullable;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;
import util.UniqueString;

/** Converts between TLC's values and terms. */
final class Values {
    private Values() {}

    static Object toTerm(Value value) {
        if (value instanceof IntValue number) {
            return (long) number.val;
        } else if (value instanceof BoolValue flag) {
            return flag.val;
        } else if (value instanceof StringValue text) {
            return text.val.toString();
        } else if (value.toFcnRcd() instanceof FcnRcdValue function) {
            Map<Object, Object> map = new HashMap<>();
            Value[] domain = function.getDomainAsValues();
            for (int i = 0; i < domain.length; i++) {
                map.put(toTerm(domain[i]), toTerm(function.values[i]));
            }
            return map;
        }
        Set<Object> set = new HashSet<>();
        for (Value element : ((SetEnumValue) value.toSetEnum()).elems.toArray()) {
            set.add(toTerm(element));
        }
        return set;
    }

    /** A map must have strings for keys. A list becomes a sequence. */
    static Value fromTerm(@Nullable Object term) {
        if (term instanceof Long number) {
            return IntValue.gen(Math.toIntExact(number));
        } else if (term instanceof Boolean flag) {
            return flag ? BoolValue.ValTrue : BoolValue.ValFalse;
        } else if (term instanceof Set<?> set) {
            return new SetEnumValue(set.stream().map(Values::fromTerm).toArray(Value[]::new), false);
        } else if (term instanceof List<?> sequence) {
            return new TupleValue(sequence.stream().map(Values::fromTerm).toArray(Value[]::new));
        } else if (term instanceof Map<?, ?> map) {
            return new RecordValue(
                    map.keySet().stream()
                            .map(key -> UniqueString.uniqueStringOf(String.valueOf(key)))
                            .toArray(UniqueString[]::new),
                    map.values().stream().map(Values::fromTerm).toArray(Value[]::new),
                    false);
        }
        return new StringValue(String.valueOf(term));
    }
}
