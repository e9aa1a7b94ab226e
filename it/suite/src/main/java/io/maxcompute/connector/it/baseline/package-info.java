/** The benchmark's baselines: the least that a user could write on the vendor's SDK. */
@NullMarked
package io.maxcompute.connector.it.baseline;

import org.jspecify.annotations.NullMarked;
