/** Netty as a transport for handlers that block. Not public API. */
@NullMarked
package io.maxcompute.connector.emulator.http;

import org.jspecify.annotations.NullMarked;
