package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Layout;

/** A node's neighbours in one epoch, counting only those that the group involves. */
record Place(Ranks lost, int parent, Ranks children, Ranks audience) {
    static Place of(int node, Ranks lost, Layout layout, Roster roster) {
        Ranks involved = roster.involved();
        return new Place(
                lost,
                layout.parent(node, lost),
                layout.children(node, lost).filter(involved::contains),
                layout.audience(node, lost).filter(involved::contains));
    }
}
