/** Fuzzing and model checks for your own tests. The kit's other packages are internal. */
package io.espalier.kit.api;
