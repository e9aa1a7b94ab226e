/**
 * A strict, local MaxCompute for tests and demos. Start with {@link
 * io.maxcompute.connector.emulator.Emulator}.
 */
@NullMarked
package io.maxcompute.connector.emulator;

import org.jspecify.annotations.NullMarked;
