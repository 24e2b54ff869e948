package io.espalier.core.term;

import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import io.espalier.core.machine.StoredName;

/** From a seed to the root: the process with this encoded {@link Card} asks to join. */
@StoredName("application")
public record Application(Payload card) implements Message {}
