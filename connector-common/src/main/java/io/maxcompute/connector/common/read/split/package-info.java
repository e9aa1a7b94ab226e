/** Splits, and the interfaces that a transport implements to plan and to read them. */
@Internal
@NullMarked
package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
