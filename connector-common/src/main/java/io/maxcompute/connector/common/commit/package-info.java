/**
 * Commits one session, and decides from what was sent and what the service says whether it was
 * published.
 */
@NullMarked
package io.maxcompute.connector.common.commit;

import org.jspecify.annotations.NullMarked;
