/** Tunnel's two wire formats and their compression. */
@NullMarked
package io.maxcompute.connector.common.wire;

import org.jspecify.annotations.NullMarked;
