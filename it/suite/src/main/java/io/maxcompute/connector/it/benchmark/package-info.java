/** {@code it/benchmark}. */
@NullMarked
package io.maxcompute.connector.it.benchmark;

import org.jspecify.annotations.NullMarked;
