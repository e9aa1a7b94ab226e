/** The sink: batch writes, streaming appends and upserts, and their one committer. */
@NullMarked
package io.maxcompute.connector.flink.sink;

import org.jspecify.annotations.NullMarked;
