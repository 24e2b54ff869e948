/** Hosts, their hardware, and where ranks go. Start at {@link io.espalier.placement.Policy}. */
package io.espalier.placement;
