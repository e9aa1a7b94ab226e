/** The request log and injected failures. */
@Internal
@NullMarked
package io.maxcompute.connector.emulator.fault;

import io.maxcompute.connector.emulator.annotation.Internal;
import org.jspecify.annotations.NullMarked;
