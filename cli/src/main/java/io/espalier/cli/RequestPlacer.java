package io.espalier.cli;

import io.espalier.launch.head.Placer;
import io.espalier.placement.Host;
import io.espalier.placement.Placement;
import io.espalier.placement.Request;
import io.espalier.placement.Topology;
import java.util.List;
import java.util.Map;

/** Hands the launcher a job that the placement options describe. */
record RequestPlacer(Request request) implements Placer {
    @Override
    public List<Host> hosts() {
        return request.hosts();
    }

    @Override
    public boolean needsHardware() {
        return request.needsTopologies();
    }

    @Override
    public Result place(Map<String, Topology> hardware) {
        Placement placement = request.place(hardware);
        return new Result(
                placement,
                placement.programSizes(),
                placement.oversubscribed().stream().<String>map(Host::name).toList());
    }
}
