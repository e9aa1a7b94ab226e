/** The catalog: a project's tables and partitions, by their own names. */
@NullMarked
package io.maxcompute.connector.flink.catalog;

import org.jspecify.annotations.NullMarked;
