package io.espalier.core.machine;

/** What one node sends another. Any message may be lost, repeated, delayed or reordered. */
public interface Message extends Tagged {}
