package io.espalier.launch.pmix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Ranks;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.LineBuffer;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.pmi.RankServices;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The ranks that wait in the job's fence while others of their host have not come. libpmix calls its host only when
 * all have, so a job on one host would hang unseen. Its log is the only place where it tells of them.
 *
 * <p>No fence depends on this. With a libpmix that words its log differently, the set stays empty.
 */
final class Arrivals {
    private static final Pattern ARRIVAL = Pattern.compile("recvd fence from \\S*[,:](\\d{1,9})]? with (\\d+) procs");
    private static final int REPORT_MILLIS = 250;

    private final BitSet inside = new BitSet();
    private boolean lastWasOfJob;

    /** It must come before the library is initialised. */
    static void follow(RankServices daemon) throws SystemException {
        Descriptor.Pipe log = Descriptor.pipe();
        ThisProcess.setVariable("PMIX_MCA_pmix_server_fence_verbose", "2");
        ThisProcess.setVariable("PMIX_OUTPUT_STDERR_FD", "" + log.writing().number());
        Background.start("pmix-log", () -> new Arrivals().read(log.reading(), daemon));
    }

    private void read(Descriptor log, RankServices daemon) throws SystemException {
        LineBuffer lines = new LineBuffer();
        byte[] buffer = new byte[16 << 10];
        Ranks reported = Ranks.of();
        long lastNanos = System.nanoTime();
        while (true) {
            int count = log.awaitReadable(REPORT_MILLIS) ? log.read(buffer) : -1;
            if (count == 0) {
                return;
            }
            for (String line : new String(lines.add(buffer, Math.max(0, count)), UTF_8).split("\n", 0)) {
                hear(line);
                if (line.contains("ERROR")) {
                    daemon.note(line);
                }
            }
            if (System.nanoTime() - lastNanos >= REPORT_MILLIS * 1_000_000L) {
                lastNanos = System.nanoTime();
                if (!inside().equals(reported)) {
                    reported = inside();
                    daemon.gathering(reported);
                }
            }
        }
    }

    void hear(String line) {
        Matcher arrival = ARRIVAL.matcher(line);
        if (arrival.find()) {
            // One name is the job's wildcard, or else the caller's own, whose fence is complete at once.
            lastWasOfJob = "1".equals(arrival.group(2));
            if (lastWasOfJob) {
                inside.set(Integer.parseInt(String.valueOf(arrival.group(1))));
            }
        } else if ((lastWasOfJob && line.contains("fence LOCALLY complete")) || line.contains("fence timeout")) {
            inside.clear();
        }
    }

    Ranks inside() {
        return Ranks.of(inside.stream());
    }
}
