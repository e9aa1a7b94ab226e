/** Runs the same statements on MaxCompute tables and on an engine's own, and compares them. */
@NullMarked
package io.maxcompute.connector.it.twins;

import org.jspecify.annotations.NullMarked;
