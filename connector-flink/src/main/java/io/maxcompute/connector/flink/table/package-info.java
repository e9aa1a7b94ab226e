/** The SQL connector: the factory, and the sources and the sink that the planner works on. */
@NullMarked
package io.maxcompute.connector.flink.table;

import org.jspecify.annotations.NullMarked;
