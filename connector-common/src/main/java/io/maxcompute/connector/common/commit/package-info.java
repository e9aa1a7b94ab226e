/**
 * Commits sessions, and decides from what was sent and what the service says whether they were
 * published.
 */
@Internal
@NullMarked
package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
