/** Scans: pushdown, splits, readers, and new partitions as a stream. */
@Internal
@NullMarked
package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
