package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.launch.pmix.PmixVersion;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Which libpmix each daemon has found. */
final class PmixCensus {
    private final Roll roll;
    private final Map<String, Ranks> daemons = new TreeMap<>();

    PmixCensus(Roll roll) {
        this.roll = roll;
    }

    /** The version is empty for none. */
    void add(int daemon, String version) {
        daemons.put(version, daemons.getOrDefault(version, Ranks.of()).union(Ranks.of(daemon)));
    }

    /** Returns what to install, if a host lacks it. */
    Optional<String> lack(String library) {
        return Optional.ofNullable(daemons.get(""))
                .map(without -> "there is no " + library + " of version 4 or later on " + roll.nameHosts(without)
                        + ", so Open MPI ranks would each run alone; install libpmix2 (Debian) or pmix (Red Hat),"
                        + " or give --libpmix");
    }

    /** Returns why the hosts cannot work together, given that each has a library. */
    Optional<String> conflict() {
        if (daemons.keySet().stream().mapToInt(PmixVersion::family).distinct().count() <= 1) {
            return Optional.empty();
        }
        return Optional.of("the hosts have incompatible versions of libpmix: "
                + daemons.entrySet().stream()
                        .map(each -> each.getKey() + " on " + roll.nameHosts(each.getValue()))
                        .collect(Collectors.joining(", "))
                + "; give --libpmix none if the job does not need it");
    }
}
