/**
 * The routes whose sessions are on the table itself: one shared session, or sessions for each
 * partition.
 */
@Internal
@NullMarked
package io.maxcompute.connector.common.write.direct;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
