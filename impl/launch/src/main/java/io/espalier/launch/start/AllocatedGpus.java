package io.espalier.launch.start;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.placement.Hosts;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many GPUs a Slurm job has on each host. No variable says so. */
final class AllocatedGpus {
    private static final Pattern HOSTS = Pattern.compile("(?m)^ +Nodes=(\\S+) CPU_IDs=.* GRES=(\\S*)");

    /** As in {@code gpu:2(IDX:0-1)} or {@code gpu:volta:2(IDX:0-1)}. */
    private static final Pattern GPUS = Pattern.compile("(?:^|,)gpu:(?:[^:,(]+:)?([0-9]{1,4})(?=[(,]|$)");

    private AllocatedGpus() {}

    static Map<String, Integer> ofJob(String id) throws IOException {
        Process scontrol = new ProcessBuilder("scontrol", "--details", "show", "job", id)
                .redirectErrorStream(true)
                .start();
        String answer = new String(scontrol.getInputStream().readAllBytes(), UTF_8);
        Map<String, Integer> counts = parse(answer);
        if (counts.isEmpty()) {
            throw new IOException("scontrol does not say where the job's GPUs are: " + answer.strip());
        }
        return counts;
    }

    static Map<String, Integer> parse(String details) {
        Map<String, Integer> counts = new HashMap<>();
        for (Matcher line = HOSTS.matcher(details); line.find(); ) {
            int count = GPUS.matcher(String.valueOf(line.group(2)))
                    .results()
                    .mapToInt(gpus -> Integer.parseInt(String.valueOf(gpus.group(1))))
                    .sum();
            Hosts.parse(String.valueOf(line.group(1))).forEach(host -> counts.put(host.name(), count));
        }
        return counts;
    }
}
