/** The route through a temporary table and one INSERT. */
@Internal
@NullMarked
package io.maxcompute.connector.common.write.staged;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
