package io.espalier.launch.start;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The GPUs of a Slurm job that asked for them by the task. A daemon takes all of its host's, and deals them out. */
public final class SlurmGpus {
    private static final List<String> DEVICE_LISTS =
            List.of("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK");

    private SlurmGpus() {}

    /** Returns the lists of devices, cut down to this rank's. With more ranks than tasks they are dealt again. */
    public static Map<String, String> ofRank(Map<String, String> host, int localRank) {
        int gpusPerRank = count(host.getOrDefault("SLURM_GPUS_PER_TASK", ""));
        int ranksPerGpu = count(host.getOrDefault("SLURM_NTASKS_PER_GPU", ""));
        Map<String, String> variables = new LinkedHashMap<>();
        for (String name : DEVICE_LISTS) {
            String list = host.get(name);
            if (list != null && gpusPerRank + ranksPerGpu > 0) {
                String[] devices = list.split(",", -1);
                int each = Math.min(Math.max(1, gpusPerRank), devices.length);
                int first = localRank / Math.max(1, ranksPerGpu) % (devices.length / each) * each;
                variables.put(
                        name,
                        IntStream.range(first, first + each)
                                .mapToObj(index -> devices[index])
                                .collect(Collectors.joining(",")));
            }
        }
        return variables;
    }

    /** Reads a count such as {@code 2} or {@code volta:1,ampere:1}. */
    private static int count(String request) {
        int total = 0;
        for (String part : request.split(",", -1)) {
            String number = part.substring(part.lastIndexOf(':') + 1);
            total += number.matches("[0-9]{1,4}") ? Integer.parseInt(number) : 0;
        }
        return total;
    }
}
