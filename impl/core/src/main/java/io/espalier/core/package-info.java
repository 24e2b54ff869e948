/** The immutable values that the libraries share: names, sets of ranks, groups, maps, host lists and tree shapes. */
package io.espalier.core;
