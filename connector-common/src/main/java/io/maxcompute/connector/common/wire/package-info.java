/** Tunnel's two wire formats and their compression. */
@Internal
@NullMarked
package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
