package io.espalier.core.fence;

import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Tree;
import io.espalier.core.machine.Layout;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.stream.IntStream;

/** Where a group's members are in the tree. Members are named by their position in the group. Spec: {@code Home}. */
public interface GroupMembers extends Iterable<GroupMembers.Member> {
    /** One member and its node. */
    record Member(int member, int node) {}

    /** Returns the number of members. */
    int size();

    /** Returns the member's node. */
    int home(int member);

    /** Returns the members on this node, which may be several or none. */
    Ranks membersOn(int node);

    /** Returns whether this node has a member. */
    boolean isHost(int node);

    /** Returns the nodes with a member at or below them. The others take no part. */
    Ranks involved();

    @Override
    default Iterator<Member> iterator() {
        return IntStream.range(0, size())
                .mapToObj(member -> new Member(member, home(member)))
                .iterator();
    }

    default Ranks membersOn(Ranks nodes) {
        return Ranks.of(nodes.stream().flatMap(node -> membersOn(node).stream()));
    }

    default Ranks hosts(Ranks members) {
        return Ranks.of(members.stream().map(this::home));
    }

    /** Returns the group in which each of the first {@code size} nodes is the member of its own number. */
    static GroupMembers onePerNode(int size) {
        return new OnePerNode(size);
    }

    /** Returns the group whose member {@code m} is on node {@code homes[m]}. */
    static GroupMembers of(Tree tree, int... homes) {
        return of(new Layout(tree, Release.TREE), homes);
    }

    /** The same in a layout, which may lack some of the homes. */
    static GroupMembers of(Layout layout, int... homes) {
        return new Listed(homes.clone(), layout);
    }

    /** Returns the same members in another layout. */
    default GroupMembers in(Layout layout) {
        return of(layout, IntStream.range(0, size()).map(this::home).toArray());
    }

    /** Returns the nodes that have a member. */
    default Ranks hosts() {
        return hosts(Ranks.range(0, size()));
    }

    /** Takes no memory, however large. */
    record OnePerNode(int size) implements GroupMembers {
        @Override
        public int home(int member) {
            return member;
        }

        @Override
        public Ranks membersOn(int node) {
            return node < size ? Ranks.range(node, node + 1) : Ranks.of();
        }

        @Override
        public boolean isHost(int node) {
            return node < size;
        }

        @Override
        public Ranks membersOn(Ranks nodes) {
            return nodes.minus(Ranks.range(size, Integer.MAX_VALUE));
        }

        @Override
        public Ranks hosts(Ranks members) {
            return members;
        }

        @Override
        public Ranks involved() {
            return Ranks.range(0, size);
        }
    }

    /** Any other group. */
    final class Listed implements GroupMembers {
        private final int[] homes;
        private final Ranks involved;

        private final Ranks hosts;

        /** Each member in the low half of a number, with its node in the high half, in order. */
        private final long[] byNode;

        private Listed(int[] homes, Layout layout) {
            long[] byNode = new long[homes.length];
            Arrays.setAll(byNode, member -> key(homes[member], member));
            Arrays.sort(byNode);
            Ranks hosts = Ranks.of(homes);
            Set<Integer> involved = new HashSet<>();
            for (int host : hosts.filter(node -> layout.nodes().contains(node))) {
                int node = host;
                while (node >= 0 && involved.add(node)) {
                    node = layout.parent(node, Ranks.of());
                }
            }
            this.homes = homes;
            this.hosts = hosts;
            this.involved = Ranks.of(involved.stream().mapToInt(node -> node));
            this.byNode = byNode;
        }

        private static long key(long node, int member) {
            return node << Integer.SIZE | member;
        }

        private int firstOn(long node) {
            int found = Arrays.binarySearch(byNode, key(node, 0));
            return found < 0 ? ~found : found;
        }

        @Override
        public Ranks hosts() {
            return hosts;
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
            return Ranks.of(
                    Arrays.stream(byNode, firstOn(node), firstOn(node + 1L)).mapToInt(key -> (int) key));
        }

        @Override
        public boolean isHost(int node) {
            return hosts.contains(node);
        }

        @Override
        public Ranks involved() {
            return involved;
        }
    }
}
