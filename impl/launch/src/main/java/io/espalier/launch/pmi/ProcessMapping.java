package io.espalier.launch.pmi;

import io.espalier.core.ProcessMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The value of {@code PMI_process_mapping}: blocks of first node, node count and ranks per node, which a reader repeats
 * until every rank has a node.
 */
final class ProcessMapping {
    /** MPICH 4 reads a reply of 1,024 characters at most, with its other fields. */
    static final int LONGEST = 960;

    private ProcessMapping() {}

    /** Returns nothing if it does not fit: a mapping that was cut short would be repeated, and so be wrong. */
    static Optional<String> of(ProcessMap map) {
        ProcessMap dense = withoutGaps(map);
        return blocks(dense, dense.size()).or(() -> blocks(dense, period(dense)));
    }

    /** MPICH counts the nodes by the highest number, and expects ranks on each. */
    private static ProcessMap withoutGaps(ProcessMap map) {
        Map<Integer, Integer> numbers = new HashMap<>();
        int[] nodes = new int[map.size()];
        for (int rank = 0; rank < nodes.length; rank++) {
            nodes[rank] = numbers.computeIfAbsent(map.node(rank), unused -> numbers.size());
        }
        return ProcessMap.of(nodes);
    }

    private static Optional<String> blocks(ProcessMap map, int end) {
        StringBuilder text = new StringBuilder("(vector");
        for (int rank = 0; rank < end && text.length() < LONGEST; ) {
            int first = map.node(rank);
            int each = run(map, rank, end);
            int nodes = 0;
            while (rank < end && map.node(rank) == first + nodes && run(map, rank, end) == each) {
                rank += each;
                nodes++;
            }
            text.append(",(" + first + "," + nodes + "," + each + ")");
        }
        return text.length() < LONGEST ? Optional.of(text + ")") : Optional.empty();
    }

    private static int run(ProcessMap map, int start, int end) {
        int rank = start;
        while (rank < end && map.node(rank) == map.node(start)) {
            rank++;
        }
        return rank - start;
    }

    /** Returns the length of the shortest prefix whose repetition gives the map, by Knuth, Morris and Pratt's borders. */
    private static int period(ProcessMap map) {
        int[] border = new int[map.size()];
        for (int rank = 1; rank < map.size(); rank++) {
            int length = border[rank - 1];
            while (length > 0 && map.node(rank) != map.node(length)) {
                length = border[length - 1];
            }
            border[rank] = map.node(rank) == map.node(length) ? length + 1 : 0;
        }
        return map.size() - border[map.size() - 1];
    }
}
