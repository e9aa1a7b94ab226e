/** The interface that each write route implements, and the values that all routes share. */
@Internal
@NullMarked
package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
