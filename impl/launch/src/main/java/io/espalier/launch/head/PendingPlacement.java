package io.espalier.launch.head;

import io.espalier.placement.Host;
import io.espalier.placement.Placement;
import io.espalier.placement.Request;
import io.espalier.placement.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A placement that is made at once if it can be, and otherwise when the daemons have told of their hardware. */
public final class PendingPlacement {
    private final Request request;
    private final Optional<Placement> early;

    /** Throws {@link io.espalier.placement.PlacementException} if it is plain already that the ranks do not fit. */
    public PendingPlacement(Request request) {
        this.request = request;
        early = request.needsTopologies() ? Optional.empty() : Optional.of(request.place(Map.of()));
    }

    /** Returns the hosts that need a daemon. */
    public List<Host> hosts() {
        if (early.isEmpty()) {
            return request.hosts();
        }
        Map<String, Host> used = new LinkedHashMap<>();
        for (int rank = 0; rank < early.orElseThrow().size(); rank++) {
            Host host = early.orElseThrow().host(rank);
            used.putIfAbsent(host.name(), host);
        }
        return List.copyOf(used.values());
    }

    boolean needsHardware() {
        return early.isEmpty();
    }

    Placement finish(Map<String, Topology> hardware) {
        return early.orElseGet(() -> request.place(hardware));
    }
}
