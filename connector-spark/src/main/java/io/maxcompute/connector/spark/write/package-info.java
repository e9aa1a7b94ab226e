/** Batch, streaming and upsert writes. */
@Internal
@NullMarked
package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
