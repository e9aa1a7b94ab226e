/** Rows in columnar form, and the rules a value must meet to be written. */
@NullMarked
package io.maxcompute.connector.common.batch;

import org.jspecify.annotations.NullMarked;
