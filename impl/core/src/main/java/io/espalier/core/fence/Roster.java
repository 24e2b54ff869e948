package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import java.util.BitSet;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Where a group's members are in the tree. Members are named by their position in the group. Spec: {@code Home}. */
public interface Roster {
    /** Returns the number of members. */
    int size();

    /** Returns the member's node. */
    int home(int member);

    /** Returns the members on this node, which may be several or none. */
    Ranks membersOn(int node);

    /** Returns the nodes with a member at or below them. The others take no part. */
    Ranks involved();

    default Ranks membersOn(Ranks nodes) {
        return Ranks.of(nodes.stream().flatMap(node -> membersOn(node).stream()));
    }

    default Ranks hosts(Ranks members) {
        return Ranks.of(members.stream().map(this::home));
    }

    /** Returns the group in which each of the first {@code size} nodes is the member of its own number. */
    static Roster onePerNode(int size) {
        return new OnePerNode(size);
    }

    /** Returns the group whose member {@code m} is on node {@code homes[m]}. */
    static Roster of(Tree tree, int... homes) {
        BitSet involved = new BitSet();
        for (int home : homes) {
            for (int node = home; node >= 0 && !involved.get(node); node = tree.parent(node)) {
                involved.set(node);
            }
        }
        return new Listed(homes.clone(), Ranks.of(involved.stream()));
    }

    /** Takes no memory, however large. */
    record OnePerNode(int size) implements Roster {
        @Override
        public int home(int member) {
            return member;
        }

        @Override
        public Ranks membersOn(int node) {
            return node < size ? Ranks.range(node, node + 1) : Ranks.of();
        }

        @Override
        public Ranks involved() {
            return Ranks.range(0, size);
        }
    }

    /** Any other group. */
    final class Listed implements Roster {
        private final int[] homes;
        private final Map<Integer, Ranks> members;
        private final Ranks involved;

        private Listed(int[] homes, Ranks involved) {
            this.homes = homes;
            this.involved = involved;
            this.members = IntStream.range(0, homes.length)
                    .boxed()
                    .collect(Collectors.groupingBy(
                            member -> homes[member],
                            Collectors.collectingAndThen(
                                    Collectors.<Integer>toList(),
                                    list -> Ranks.of(list.stream().mapToInt(member -> member)))));
        }

        @Override
        public int size() {
            return homes.length;
        }

        @Override
        public int home(int member) {
            return homes[member];
        }

        @Override
        public Ranks membersOn(int node) {
            return members.getOrDefault(node, Ranks.of());
        }

        @Override
        public Ranks involved() {
            return involved;
        }
    }
}
