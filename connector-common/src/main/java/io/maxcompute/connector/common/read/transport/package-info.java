/** The transports: Tunnel downloads and SQL results. Both read row ranges of a download session. */
@Internal
@NullMarked
package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
