/** The transports: Tunnel downloads, SQL results and the Storage API. */
@Internal
@NullMarked
package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
