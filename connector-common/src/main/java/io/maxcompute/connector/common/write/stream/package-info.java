/** The writers and the committer of a stream, which stay within the limits of the service. */
@Internal
@NullMarked
package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
