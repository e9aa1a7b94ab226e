/** What the service holds, and the limits, accounts and switches that tests can change. */
@Internal
@NullMarked
package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.annotation.Internal;
import org.jspecify.annotations.NullMarked;
