package io.espalier.kit.driver;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.core.Ranks;
import io.espalier.kit.sim.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The opaque messages in flight between driven programs, oldest first. */
final class Links {
    /** A copy has its original's number. */
    record Packet(long number, int from, int to, JsonNode message, String label, int bytes, boolean isCopy) {
        Packet copy() {
            return new Packet(number, from, to, message, label, bytes, true);
        }

        boolean isOn(int otherFrom, int otherTo) {
            return from == otherFrom && to == otherTo;
        }
    }

    private final List<Packet> inFlight = new ArrayList<>();
    private long sent;
    private long bytes;

    /** One side of the partition, or nobody. */
    Ranks side = Ranks.of();

    Packet send(int from, int to, JsonNode message, String label) {
        Packet packet =
                new Packet(++sent, from, to, message, label, message.toString().length(), false);
        insert(inFlight.size(), packet);
        return packet;
    }

    void insert(int index, Packet packet) {
        inFlight.add(index, packet);
        bytes += packet.bytes();
    }

    Packet remove(int index) {
        bytes -= get(index).bytes();
        return inFlight.remove(index);
    }

    Packet get(int index) {
        return inFlight.get(index);
    }

    int size() {
        return inFlight.size();
    }

    long bytes() {
        return bytes;
    }

    boolean isCut(Packet packet) {
        return side.contains(packet.from()) != side.contains(packet.to());
    }

    /** Returns the index of the oldest message to such a node, or -1. */
    int oldestTo(IntPredicate node) {
        return IntStream.range(0, size())
                .filter(index -> node.test(get(index).to()))
                .findFirst()
                .orElse(-1);
    }

    /** Returns how many older messages are on the same link. */
    int ahead(int index) {
        Packet packet = get(index);
        return (int) inFlight.subList(0, index).stream()
                .filter(older -> older.isOn(packet.from(), packet.to()))
                .count();
    }

    /** Returns the index of the message that the step names, or -1. A label's first word is its kind. */
    int find(Action action) {
        return IntStream.range(0, size())
                .filter(index -> get(index).isOn(action.at(0), action.at(1)))
                .filter(index ->
                        action.kind().equals(Action.ANY) || (get(index).label() + " ").startsWith(action.kind() + " "))
                .skip(action.at(2))
                .findFirst()
                .orElse(-1);
    }
}
