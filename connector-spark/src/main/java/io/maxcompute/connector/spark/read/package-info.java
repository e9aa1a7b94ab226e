/** Scans: pushdown, splits, readers, and new partitions as a stream. */
@NullMarked
package io.maxcompute.connector.spark.read;

import org.jspecify.annotations.NullMarked;
