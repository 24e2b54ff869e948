package io.espalier.cli;

import io.espalier.placement.Host;
import io.espalier.placement.Hosts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Finds a host in a list, even if the user and the list have different names for it. */
final class HostIndex {
    private final List<Host> hosts;
    private final String thisHost;
    private final Map<String, Host> byName = new HashMap<>();
    private final Map<String, List<Host>> byShortName = new HashMap<>();

    /** {@code thisHost} is what the list calls the launcher's host, if a batch system has said so, and else empty. */
    HostIndex(List<Host> hosts, String thisHost) {
        this.hosts = hosts;
        this.thisHost = thisHost;
        for (Host host : hosts) {
            byName.put(host.name(), host);
            byShortName
                    .computeIfAbsent(shortName(host.name()), unused -> new ArrayList<>())
                    .add(host);
        }
    }

    List<Host> hosts() {
        return hosts;
    }

    Optional<Host> find(String name) {
        Host exact = byName.get(name);
        if (exact != null) {
            return Optional.of(exact);
        }
        // Batch systems and the hostname command often disagree on the domain. Two different domains are two hosts.
        List<Host> alike = byShortName.getOrDefault(shortName(name), List.of()).stream()
                .filter(host -> !name.contains(".")
                        || !host.name().contains(".")
                        || host.name().equalsIgnoreCase(name))
                .toList();
        if (alike.size() == 1) {
            return Optional.of(alike.get(0));
        } else if (!Hosts.isThisHost(name)) {
            return Optional.empty();
        }
        Host stated = byName.get(thisHost);
        return stated != null
                ? Optional.of(stated)
                : hosts.stream().filter(host -> Hosts.isThisHost(host.name())).findFirst();
    }

    /** An address has no domain to leave out. */
    private static String shortName(String name) {
        String first = name.split("\\.", 2)[0];
        return (first.chars().allMatch(Character::isDigit) ? name : first).toLowerCase(Locale.ROOT);
    }
}
