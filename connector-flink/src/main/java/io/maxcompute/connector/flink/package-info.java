/** What the source, the sink, the table factory and the catalog share. */
@NullMarked
package io.maxcompute.connector.flink;

import org.jspecify.annotations.NullMarked;
