package io.espalier.kit.replay;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.kit.Term;
import java.util.List;

/** The Java side of {@code ControlReplay}: a node's machines as they are wired together. */
record ControlSubject(boolean startsDirect, int groupLimit) implements Subject {
    @Override
    public Machine create(int node, Layout layout, Term initial) {
        Setup setup = new Setup(
                initial.get((long) node).get("size").number(),
                layout.tree().size(),
                0,
                shapeOf(layout),
                Release.TREE,
                Routing.TREE.with(Routing.Option.OFF, startsDirect),
                Integer.MAX_VALUE,
                Setup.WINDOW,
                Setup.WINDOW_BYTES,
                Setup.HOLD_LIMIT);
        return new WiredNode(node, setup, groupLimit);
    }

    /** A node is set up with a shape, and not with any tree. */
    private static Shape shapeOf(Layout layout) {
        int size = layout.tree().size();
        for (Shape shape : List.of(Shape.radix(1), Shape.radix(2), Shape.flat())) {
            boolean fits = true;
            for (int node = 1; node < size; node++) {
                fits &= shape.tree(size).parent(node) == layout.tree().parent(node);
            }
            if (fits) {
                return shape;
            }
        }
        throw new IllegalArgumentException("no shape gives the tree of " + layout.tree());
    }

    @Override
    public Input input(Term input) {
        int ticket = input.get("ticket").number();
        return switch (input.kind()) {
            case "open" ->
                new WiredNode.Open(
                        ticket, input.get("name").text(), input.get("members").ranks());
            case "release" -> new WiredNode.Release(ticket, input.get("group").number());
            case "grow" -> new WiredNode.Grow(ticket, input.get("size").number());
            default -> throw new IllegalArgumentException("no such input: " + input);
        };
    }
}
