package io.espalier.kit;

import io.espalier.core.Ranks;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Takes a {@linkplain io.espalier.core.machine.Terms term} apart. Asking for what is not there is bad input. */
public record Term(Object value) {
    /** Returns a record's field, or a function's value. */
    public Term get(Object key) {
        Object field = as(Map.class, "an object").get(key);
        if (field == null) {
            throw new BadInputException("\"" + key + "\" is missing");
        }
        return new Term(field);
    }

    public int number() {
        return Math.toIntExact(as(Long.class, "a whole number"));
    }

    public String text() {
        return as(String.class, "a string");
    }

    public String kind() {
        return get("kind").text();
    }

    public List<Term> elements() {
        Set<?> set = as(Set.class, "an array");
        return set.stream()
                .<Term>map(element -> new Term(element == null ? "" : element))
                .toList();
    }

    public Ranks ranks() {
        return Ranks.of(elements().stream().mapToInt(Term::number));
    }

    private <T> T as(Class<T> type, String what) {
        if (!type.isInstance(value)) {
            throw new BadInputException("expected " + what + ", not " + value);
        }
        return type.cast(value);
    }
}
