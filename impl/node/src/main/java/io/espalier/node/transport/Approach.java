package io.espalier.node.transport;

import io.espalier.node.select.Rail;
import io.espalier.node.select.Selection;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * How a node gets to one peer: the peer's doors in the order of the selection, and how far it has come in trying them.
 *
 * @param failures why each door failed when it was last tried
 * @param position the door to try next, which stays put for as long as that door works
 */
public record Approach(
        Contact contact, Selection selection, List<Door> doors, Map<Door, String> failures, int position) {

    /** {@code given} is an address from the user, which replaces the peer's own because it may be a relay's. */
    public static Approach of(
            String self, Contact own, String peer, Contact theirs, @Nullable InetSocketAddress given) {
        Selection selection = Selection.between(own.offer(self), theirs.offer(peer));
        List<Door> ranked = new ArrayList<>();
        for (Rail rail : selection.ranking()) {
            ranked.addAll(theirs.doorsOn(rail));
        }
        // Last and not left out, because containers with different names may share one network.
        ranked.sort(Comparator.<Door>comparingInt(door -> own.shadows(theirs, door) ? 1 : 0));
        Set<Door> doors = new LinkedHashSet<>();
        for (Door door : ranked) {
            doors.add(given != null && door instanceof Door.Tcp ? Door.Tcp.at(given) : door);
        }
        return new Approach(theirs, selection, List.copyOf(doors), Map.of(), 0);
    }

    /** Returns the door to try, unless the two have nothing in common. */
    public Optional<Door> next() {
        return doors.isEmpty() ? Optional.empty() : Optional.of(doors.get(position));
    }

    public boolean isInMemory() {
        return !doors.isEmpty() && doors.get(0) instanceof Door.Memory;
    }

    /** Moves on to the next door, and after the last back to the best. */
    public Approach failed(String why) {
        Map<Door, String> all = new LinkedHashMap<>(failures);
        all.put(doors.get(position), why);
        return new Approach(contact, selection, doors, all, (position + 1) % doors.size());
    }

    public Approach succeeded() {
        Map<Door, String> rest = new LinkedHashMap<>(failures);
        rest.remove(doors.get(position));
        return new Approach(contact, selection, doors, rest, position);
    }

    /**
     * Returns whether a connection carries messages, or serves only to join and look up. Both ends answer alike.
     *
     * @param chosen whether the dialler knew both offers, and so has tried all that is better
     */
    public boolean carries(String transport, boolean chosen) {
        return doors.stream()
                .limit(chosen ? doors.size() : 1)
                .anyMatch(door -> door.transport().equals(transport));
    }

    /** Returns each failure as "at DOOR: WHY". */
    public String describeFailures() {
        return doors.stream()
                .filter(door -> failures.containsKey(door))
                .<String>map(door -> "at " + door.where() + ": " + failures.get(door))
                .collect(Collectors.joining("; "));
    }

    /** {@code inUse} is the transport of the connection that carries messages now, if there is one. */
    public Choice choice(@Nullable String inUse) {
        if (doors.isEmpty()) {
            return new Choice(null, selection.explain());
        }
        Door door = doors.get(position);
        String now = inUse == null || inUse.equals(door.transport())
                ? "the way there is " + door.where()
                : "the way there is a connection over " + inUse + " that the peer made";
        return new Choice(
                inUse == null ? door.transport() : inUse,
                selection.explain() + (failures.isEmpty() ? "" : "\nfailed " + describeFailures()) + "\n" + now);
    }
}
