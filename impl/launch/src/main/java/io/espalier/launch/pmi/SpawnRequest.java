package io.espalier.launch.pmi;

import io.espalier.launch.control.Call;
import io.espalier.launch.control.Program;
import io.espalier.launch.os.ThisProcess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** PMI-1's only request of several lines. Each program has a block of fields from {@code mcmd=spawn} to {@code endcmd}. */
final class SpawnRequest {
    /** These keys of {@code MPI_Info} would change where or what is started, so they cannot be passed over. */
    private static final Set<String> NOT_SERVED = Set.of("hostfile", "arch", "file");

    private final List<Map<String, String>> blocks = new ArrayList<>();

    boolean isBegun() {
        return !blocks.isEmpty();
    }

    /** Returns whether the request is whole. */
    boolean add(String line) {
        if (line.equals("mcmd=spawn")) {
            blocks.add(new HashMap<>());
            return false;
        }
        Map<String, String> block = blocks.get(blocks.size() - 1);
        block.putAll(ThisProcess.variables(List.of(line)));
        return line.equals("endcmd")
                && block.getOrDefault("spawnssofar", "").equals(block.getOrDefault("totspawns", ""));
    }

    /** Throws {@link IllegalArgumentException} with the reason if it cannot be served. */
    Call.Spawn toCall() {
        List<String> keys = new ArrayList<>();
        pairs(blocks.get(0), "preput").forEach((key, value) -> keys.add(key + "=" + value));
        return new Call.Spawn(blocks.stream().<Call.App>map(block -> app(block)).toList(), keys);
    }

    private static Call.App app(Map<String, String> block) {
        Map<String, String> info = pairs(block, "info");
        for (String key : NOT_SERVED) {
            if (info.containsKey(key)) {
                throw new IllegalArgumentException("the info key '" + key + "' is not served");
            }
        }
        List<String> command = new ArrayList<>(List.of(block.getOrDefault("execname", "")));
        // Clients count the arguments from 1 or from 0.
        for (int index = block.containsKey("arg0") ? 0 : 1; block.containsKey("arg" + index); index++) {
            command.add(block.getOrDefault("arg" + index, ""));
        }
        String path = info.getOrDefault("path", "");
        return new Call.App(
                new Program(
                        command,
                        path.isEmpty() ? List.of() : List.of(Program.SEARCH_FIRST + "=" + path),
                        info.getOrDefault("wdir", "")),
                Integer.parseInt(block.getOrDefault("nprocs", "0")),
                info.getOrDefault("host", info.getOrDefault("hosts", "")));
    }

    private static Map<String, String> pairs(Map<String, String> block, String kind) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int index = 0; block.containsKey(kind + "_key_" + index); index++) {
            pairs.put(block.getOrDefault(kind + "_key_" + index, ""), block.getOrDefault(kind + "_val_" + index, ""));
        }
        return pairs;
    }
}
