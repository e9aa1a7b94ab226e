/** The REST and Tunnel operations. Not public API. */
@NullMarked
package io.maxcompute.connector.emulator.service;

import org.jspecify.annotations.NullMarked;
