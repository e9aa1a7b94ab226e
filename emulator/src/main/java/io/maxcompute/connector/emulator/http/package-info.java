/** Netty as a transport for handlers that block. */
@Internal
@NullMarked
package io.maxcompute.connector.emulator.http;

import io.maxcompute.connector.emulator.annotation.Internal;
import org.jspecify.annotations.NullMarked;
