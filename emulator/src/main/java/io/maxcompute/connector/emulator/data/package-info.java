/** Types and columnar rows. Not public API. */
@NullMarked
package io.maxcompute.connector.emulator.data;

import org.jspecify.annotations.NullMarked;
