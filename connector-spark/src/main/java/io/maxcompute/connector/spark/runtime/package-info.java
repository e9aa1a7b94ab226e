/** What reads and writes both need from a running Spark: clients, metrics, checkpoint files. */
@NullMarked
package io.maxcompute.connector.spark.runtime;

import org.jspecify.annotations.NullMarked;
