/** The REST and Tunnel operations. */
@Internal
@NullMarked
package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.annotation.Internal;
import org.jspecify.annotations.NullMarked;
