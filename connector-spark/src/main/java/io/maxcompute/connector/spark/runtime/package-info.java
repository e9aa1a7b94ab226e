/** What reads and writes both need from a running Spark: clients, metrics, checkpoint files. */
@Internal
@NullMarked
package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
