/** Signed requests: connections, timeouts, error classes and retries. */
@NullMarked
package io.maxcompute.connector.common.http;

import org.jspecify.annotations.NullMarked;
