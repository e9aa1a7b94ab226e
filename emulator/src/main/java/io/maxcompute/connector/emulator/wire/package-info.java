/** Tunnel's record and Arrow formats and their compression. */
@Internal
@NullMarked
package io.maxcompute.connector.emulator.wire;

import io.maxcompute.connector.emulator.annotation.Internal;
import org.jspecify.annotations.NullMarked;
