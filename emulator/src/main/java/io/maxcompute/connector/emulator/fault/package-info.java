/** The request log and injected failures. */
@NullMarked
package io.maxcompute.connector.emulator.fault;

import org.jspecify.annotations.NullMarked;
