/** Signed requests: connections, timeouts, error classes and retries. */
@Internal
@NullMarked
package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
