package io.espalier.node.select;

import java.util.List;
import java.util.stream.Collectors;

/** Peers have no rail in common. The message names both ends of each such pair, and what each offered. */
public final class UnreachableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnreachableException(List<Selection> pairs) {
        super(pairs.stream().<String>map(Selection::explain).collect(Collectors.joining("\n")));
    }
}
