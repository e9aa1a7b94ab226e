/** Conditions that engines translate their filters into, and what they mean for a partition. */
@Internal
@NullMarked
package io.maxcompute.connector.common.filter;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
