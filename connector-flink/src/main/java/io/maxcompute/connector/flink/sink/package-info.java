/** The sink: batch writes, streaming appends and upserts, and their one committer. */
@Internal
@NullMarked
package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
