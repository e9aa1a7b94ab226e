/** What the service holds, and the limits, accounts and switches that tests can change. */
@NullMarked
package io.maxcompute.connector.emulator.store;

import org.jspecify.annotations.NullMarked;
