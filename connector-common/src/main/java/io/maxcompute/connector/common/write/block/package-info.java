/** Encodes rows into spooled blocks, and sends them. */
@Internal
@NullMarked
package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
