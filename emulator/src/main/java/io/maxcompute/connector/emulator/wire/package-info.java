/** Tunnel's record and Arrow formats and their compression. Not public API. */
@NullMarked
package io.maxcompute.connector.emulator.wire;

import org.jspecify.annotations.NullMarked;
