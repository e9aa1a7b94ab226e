/** What Spark, Flink and the command share. Nothing here imports an engine. */
@Internal
@NullMarked
package io.maxcompute.connector.common;

import org.jspecify.annotations.NullMarked;
