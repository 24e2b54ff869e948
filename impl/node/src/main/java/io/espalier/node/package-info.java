/** Fences, messages and broadcasts between processes. Start at {@link io.espalier.node.Node}. */
package io.espalier.node;
