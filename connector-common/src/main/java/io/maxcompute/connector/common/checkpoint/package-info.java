/** Commits the sessions that a stream's checkpoint holds. */
@NullMarked
package io.maxcompute.connector.common.checkpoint;

import org.jspecify.annotations.NullMarked;
