package io.espalier.placement;

/** An item of hardware as a stretch of the host's threads, in their logical order: from {@code start} up to {@code end}. */
record Span(Level level, int start, int end) {}
