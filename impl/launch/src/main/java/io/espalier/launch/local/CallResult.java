package io.espalier.launch.local;

import io.espalier.core.Ranks;
import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * How one node's call ended, as a worker reports it in one line.
 *
 * @param outcome {@code completed}, {@code aborted}, {@code unknown}, or {@link #WRONG_DATA}
 */
public record CallResult(String outcome, int members, Ranks blamed, Ranks unheard, long micros, String message) {
    static final String WRONG_DATA = "wrong-data";

    String toLine() {
        return String.join(
                "\t", outcome, Integer.toString(members), list(blamed), list(unheard), Long.toString(micros), message);
    }

    static CallResult parse(String line) {
        String[] fields = line.split("\t", 6);
        return new CallResult(
                fields[0],
                Integer.parseInt(fields[1]),
                ranks(fields[2]),
                ranks(fields[3]),
                Long.parseLong(fields[4]),
                fields[5]);
    }

    private static String list(Ranks ranks) {
        return ranks.stream().mapToObj(Integer::toString).collect(Collectors.joining(" "));
    }

    private static Ranks ranks(String list) {
        return list.isEmpty()
                ? Ranks.of()
                : Ranks.of(Arrays.stream(list.split(" ")).mapToInt(Integer::parseInt));
    }
}
