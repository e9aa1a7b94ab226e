/** What the source, the sink, the table factory and the catalog share. */
@Internal
@NullMarked
package io.maxcompute.connector.flink;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
