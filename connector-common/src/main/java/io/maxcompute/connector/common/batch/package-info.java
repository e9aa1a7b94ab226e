/** Rows in columnar form, and the rules a value must meet to be written. */
@Internal
@NullMarked
package io.maxcompute.connector.common.batch;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
