package io.espalier.proof;

/**
 * One question for the solver.
 *
 * @param name the theorem, the case and the conjunct, as in {@code Step/receive.poll/Inv/Tallies}
 * @param script in SMT-LIB
 */
record Obligation(String name, String script) {}
