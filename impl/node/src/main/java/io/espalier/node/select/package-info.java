/**
 * Chooses the rails between two peers from what each offers, after Open MPI's BML r2. It does no I/O. Start at {@link
 * io.espalier.node.select.Selection}.
 */
package io.espalier.node.select;
