/** The service's operations: metadata, SQL, and Tunnel sessions. */
@Internal
@NullMarked
package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
