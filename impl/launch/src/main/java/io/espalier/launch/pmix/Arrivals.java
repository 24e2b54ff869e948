package io.espalier.launch.pmix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Ranks;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.LineBuffer;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.pmi.RankServices;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The ranks that wait in their world's fence while others of their host have not come. libpmix calls its host only when
 * all have, so a job on one host would hang unseen. Its log is the only place where it tells of them.
 *
 * <p>No fence depends on this. With a libpmix that words its log differently, the set stays empty.
 */
final class Arrivals {
    private static final Pattern ARRIVAL =
            Pattern.compile("recvd fence from \\S*@(\\d{1,9})[,:](\\d{1,9})]? with (\\d+) procs");
    private static final int REPORT_MILLIS = 250;

    private final Map<Integer, BitSet> inside = new HashMap<>();
    private final Map<Integer, Ranks> reported = new HashMap<>();

    /** The world of the last arrival, if that was in the fence of all its ranks. */
    private int last = Jobs.NO_WORLD;

    /** It must come before the library is initialised. */
    static void follow(Namespaces namespaces) throws SystemException {
        Descriptor.Pipe log = Descriptor.pipe();
        ThisProcess.setVariable("PMIX_MCA_pmix_server_fence_verbose", "2");
        ThisProcess.setVariable("PMIX_OUTPUT_STDERR_FD", "" + log.writing().number());
        Background.start("pmix-log", () -> new Arrivals().read(log.reading(), namespaces));
    }

    private void read(Descriptor log, Namespaces namespaces) throws SystemException {
        LineBuffer lines = new LineBuffer();
        byte[] buffer = new byte[16 << 10];
        long lastNanos = System.nanoTime();
        while (true) {
            int count = log.awaitReadable(REPORT_MILLIS) ? log.read(buffer) : -1;
            if (count == 0) {
                return;
            }
            for (String line : new String(lines.add(buffer, Math.max(0, count)), UTF_8).split("\n", 0)) {
                hear(line);
                if (line.contains("ERROR")) {
                    namespaces.onlyWorld().ifPresent(services -> services.note(line));
                }
            }
            if (System.nanoTime() - lastNanos >= REPORT_MILLIS * 1_000_000L) {
                lastNanos = System.nanoTime();
                report(namespaces);
            }
        }
    }

    private void report(Namespaces namespaces) {
        for (int world : List.copyOf(inside.keySet())) {
            Optional<RankServices> services = namespaces.services(world);
            Ranks ranks = inside(world);
            if (services.isEmpty()) {
                inside.remove(world);
                reported.remove(world);
            } else if (!ranks.equals(reported.getOrDefault(world, Ranks.of()))) {
                reported.put(world, ranks);
                services.orElseThrow().gathering(ranks);
            }
        }
    }

    void hear(String line) {
        Matcher arrival = ARRIVAL.matcher(line);
        if (arrival.find()) {
            // One name is the world's wildcard, or else the caller's own, whose fence is complete at once.
            last = "1".equals(arrival.group(3)) ? Integer.parseInt(String.valueOf(arrival.group(1))) : Jobs.NO_WORLD;
            if (last != Jobs.NO_WORLD) {
                inside.computeIfAbsent(last, unused -> new BitSet())
                        .set(Integer.parseInt(String.valueOf(arrival.group(2))));
            }
        } else if (line.contains("fence LOCALLY complete")) {
            inside.getOrDefault(last, new BitSet()).clear();
        } else if (line.contains("fence timeout")) {
            // The line does not say whose it is, and to forget an arrival only makes a report less exact.
            inside.values().forEach(ranks -> ranks.clear());
        }
    }

    Ranks inside(int world) {
        return Ranks.of(inside.getOrDefault(world, new BitSet()).stream());
    }
}
