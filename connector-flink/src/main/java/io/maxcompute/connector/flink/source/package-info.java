/** The source: its plan, enumerator and readers, and the lookup cache's loader. */
@NullMarked
package io.maxcompute.connector.flink.source;

import org.jspecify.annotations.NullMarked;
