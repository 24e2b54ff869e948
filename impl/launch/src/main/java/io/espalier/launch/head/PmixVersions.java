package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.launch.pmix.PmixVersion;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Which libpmix each daemon has found. */
final class PmixVersions {
    private final HostTable hostTable;
    private final Map<String, Ranks> daemons = new TreeMap<>();

    PmixVersions(HostTable hostTable) {
        this.hostTable = hostTable;
    }

    /** The version is empty for none. */
    void add(int host, String version) {
        daemons.put(version, daemons.getOrDefault(version, Ranks.of()).union(Ranks.of(host)));
    }

    /** Returns why the job cannot be served PMIx: a host lacks libpmix, or the hosts' versions do not go together. */
    Optional<String> whyOff() {
        Ranks without = daemons.get("");
        if (without != null) {
            return Optional.of("there is no libpmix of version 4 or later on " + hostTable.name(without)
                    + "; install libpmix2 (Debian) or pmix (Red Hat), or give --libpmix");
        } else if (daemons.keySet().stream()
                        .mapToInt(PmixVersion::family)
                        .distinct()
                        .count()
                <= 1) {
            return Optional.empty();
        }
        return Optional.of("the hosts have incompatible versions of libpmix: "
                + daemons.entrySet().stream()
                        .map(each -> each.getKey() + " on " + hostTable.name(each.getValue()))
                        .collect(Collectors.joining(", ")));
    }
}
