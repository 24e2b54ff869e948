package io.espalier.suite.slurm;

import io.espalier.core.machine.Message;
import java.util.SortedMap;

/** What one {@link SlurmNode} sends another. Data is keyed by order of arrival, from 1, as a sequence is in TLA+. */
interface SlurmMessage extends Message {
    int seq();

    SortedMap<Integer, Entry> data();

    record Contribution(int seq, SortedMap<Integer, Entry> data) implements SlurmMessage {}

    record Result(int seq, SortedMap<Integer, Entry> data) implements SlurmMessage {}
}
