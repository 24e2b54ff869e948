package io.espalier.suite.slurm;

import io.espalier.core.machine.Payload;

/** One client's contribution. */
record Entry(int member, Payload payload) {}
