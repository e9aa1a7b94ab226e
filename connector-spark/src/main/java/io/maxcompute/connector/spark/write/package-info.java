/** Batch, streaming and upsert writes. */
@NullMarked
package io.maxcompute.connector.spark.write;

import org.jspecify.annotations.NullMarked;
