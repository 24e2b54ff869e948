package io.espalier.core.machine;

/** A value whose record in the spec has a {@code kind} field. The kind is the class's name in lower case. */
public interface Tagged {}
