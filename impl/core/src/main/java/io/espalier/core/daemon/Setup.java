package io.espalier.core.daemon;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.machine.Layout;

/** What all nodes of a tree must agree on. It gives the spec's constants. */
public record Setup(int size, Shape shape, Release release, int resultLimit) {
    public Layout layout() {
        return new Layout(shape.tree(size), release);
    }

    /** Returns the text that nodes compare when they meet. */
    public String describe() {
        return "size " + size + ", shape " + shape + ", release " + release + ", result limit " + resultLimit;
    }
}
