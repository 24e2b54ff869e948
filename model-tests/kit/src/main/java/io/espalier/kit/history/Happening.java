package io.espalier.kit.history;

import io.espalier.kit.Place;

/** One event of a history. */
public record Happening(Place place, int node, Deed deed) {
    public String sentence() {
        return "node " + node + " " + deed.phrase();
    }
}
