/** The source: its plan, enumerator and readers, and the lookup cache's loader. */
@Internal
@NullMarked
package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
