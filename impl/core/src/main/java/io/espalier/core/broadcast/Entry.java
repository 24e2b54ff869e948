package io.espalier.core.broadcast;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Parcel;

/** One broadcast. {@code joins} holds the newcomers of a launch broadcast, and is empty for any other. */
public record Entry(Ranks joins, Parcel parcel) {}
