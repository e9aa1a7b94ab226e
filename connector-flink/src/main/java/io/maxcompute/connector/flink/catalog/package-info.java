/** The catalog: a project's tables and partitions, by their own names. */
@Internal
@NullMarked
package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
