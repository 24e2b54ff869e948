/**
 * Proves the theorems of a TLA+ module with z3. docs/proofs.md is the manual.
 *
 * <p>{@code Proof} parses the module. {@code Theorem} takes each theorem apart into obligations. {@code Translator}
 * evaluates their formulas on unknown values, until only {@code Term}s over numbers and booleans are left. {@code
 * Script} prints those as SMT-LIB, and {@code Z3} decides them.
 */
package io.espalier.proof;
