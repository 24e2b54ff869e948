package io.espalier.core.node;

import io.espalier.core.machine.Terms;
import io.espalier.core.routing.Routing;

/** The lines of a trace, as docs/traces.md describes them. */
public final class TraceFormat {
    public static final String NAME = "espalier-trace";
    public static final int VERSION = 1;

    private TraceFormat() {}

    private record Header(
            String format,
            int version,
            int size,
            int maxSize,
            int family,
            String shape,
            String release,
            Routing routing,
            int limit,
            int window,
            int windowBytes,
            int hold) {}

    public static String header(Setup setup) {
        String json = Terms.toJson(Terms.of(new Header(
                NAME,
                VERSION,
                setup.size(),
                setup.maxSize(),
                setup.family(),
                setup.shape().toString(),
                setup.release().toString(),
                setup.routing(),
                setup.resultLimit(),
                setup.window(),
                setup.windowBytes(),
                setup.holdLimit())));
        return setup.isNamed() ? json.replaceFirst("}$", ",\"standbys\":" + setup.standbys() + "}") : json;
    }

    public static String line(Step step) {
        return Terms.toJson(Terms.of(step));
    }
}
