package io.espalier.kit;

/**
 * Where and why the spec does not allow a history or a trace.
 *
 * @param property the guarantee's name, or the module of the protocol that a trace departs from
 * @param allowed what could have happened there
 */
public record Rejection(Place place, int node, String property, String reason, String allowed) {
    public String explain() {
        return place + ": violates " + property + ": " + reason + ". Allowed there: " + allowed + ".";
    }
}
