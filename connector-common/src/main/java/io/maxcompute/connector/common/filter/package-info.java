/**
 * Conditions that engines translate their filters into, what they mean for a partition, and which
 * of them the service may apply.
 */
@Internal
@NullMarked
package io.maxcompute.connector.common.filter;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
