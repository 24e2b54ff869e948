package io.espalier.core.daemon;

import io.espalier.core.machine.Terms;

/** The lines of a trace, as docs/traces.md describes them. */
public final class TraceFormat {
    public static final String NAME = "espalier-trace";
    public static final int VERSION = 1;

    private TraceFormat() {}

    private record Header(String format, int version, int size, String shape, String release, int limit) {}

    public static String header(Setup setup) {
        return Terms.toJson(Terms.of(new Header(
                NAME,
                VERSION,
                setup.size(),
                setup.shape().toString(),
                setup.release().toString(),
                setup.resultLimit())));
    }

    public static String line(Step step) {
        return Terms.toJson(Terms.of(step));
    }
}
