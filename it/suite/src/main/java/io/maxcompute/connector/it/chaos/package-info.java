/** {@code it/chaos}. */
@NullMarked
package io.maxcompute.connector.it.chaos;

import org.jspecify.annotations.NullMarked;
