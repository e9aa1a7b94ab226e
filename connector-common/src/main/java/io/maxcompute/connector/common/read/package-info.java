/** What engines read through: relations, the choice of a transport, and streams of partitions. */
@Internal
@NullMarked
package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
