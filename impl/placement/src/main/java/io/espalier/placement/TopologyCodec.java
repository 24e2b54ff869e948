package io.espalier.placement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * A topology as one line: the CPUs in logical order, and then each level's items as runs. So {@code 2x4} is four items
 * of two threads each, and {@code -2x1} is two threads that lack the level.
 */
final class TopologyCodec {
    private static final List<Level> LEVELS =
            List.of(Level.NUMA, Level.SOCKET, Level.L3, Level.L2, Level.L1, Level.CORE);

    private TopologyCodec() {}

    static String encode(int[] cpus, Topology topology) {
        StringJoiner parts = new StringJoiner(";");
        parts.add(Arrays.stream(cpus).mapToObj(cpu -> "" + cpu).collect(Collectors.joining(",")));
        for (Level level : LEVELS) {
            Layer layer = topology.layer(level);
            StringJoiner runs = new StringJoiner(",");
            for (int first = 0, end = 0; first < layer.size(); first = end) {
                while (end < layer.size() && width(layer, end) == width(layer, first)) {
                    end++;
                }
                runs.add(width(layer, first) + "x" + (end - first));
            }
            parts.add(runs.toString());
        }
        return parts.toString();
    }

    private static int width(Layer layer, int item) {
        int threads = layer.span(item).end() - layer.span(item).start();
        return layer.isReal(item) ? threads : -threads;
    }

    static Topology decode(String text) {
        String[] parts = text.split(";", -1);
        require(parts.length == 1 + LEVELS.size());
        String[] numbers = parts[0].split(",", -1);
        require(numbers.length <= HwlocReader.MOST_THREADS
                && Arrays.stream(numbers).allMatch(number -> number.matches("[0-9]{1,9}")));
        int[] cpus = Arrays.stream(numbers)
                .mapToInt(number -> Integer.parseInt(number))
                .toArray();
        require(Arrays.stream(cpus).distinct().count() == cpus.length);
        List<Span> spans = new ArrayList<>();
        for (int index = 0; index < LEVELS.size(); index++) {
            int thread = 0;
            for (String run : parts[index + 1].split(",", -1)) {
                require(run.matches("-?[1-9][0-9]{0,4}x[1-9][0-9]{0,4}"));
                int width = Integer.parseInt(run.substring(0, run.indexOf('x')));
                for (int left = Integer.parseInt(run.substring(run.indexOf('x') + 1)); left > 0; left--) {
                    if (width > 0) {
                        spans.add(new Span(LEVELS.get(index), thread, thread + width));
                    }
                    thread += Math.abs(width);
                    require(thread <= cpus.length);
                }
            }
            require(thread == cpus.length);
        }
        return new Topology(cpus, spans);
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException("this is not an encoded topology");
        }
    }
}
