/** The marks that tell the emulator's API from its internals. */
@NullMarked
package io.maxcompute.connector.emulator.annotation;

import org.jspecify.annotations.NullMarked;
