/** Types and columnar rows. */
@Internal
@NullMarked
package io.maxcompute.connector.emulator.data;

import io.maxcompute.connector.emulator.annotation.Internal;
import org.jspecify.annotations.NullMarked;
