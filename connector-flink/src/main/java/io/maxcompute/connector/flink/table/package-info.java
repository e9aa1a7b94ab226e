/** The SQL connector: the factory, and the sources and the sink that the planner works on. */
@Internal
@NullMarked
package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
