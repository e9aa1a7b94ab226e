/**
 * The route into Delta tables. Concurrent sessions on a partition conflict, and no call removes
 * rows from one. So a partition has one session at a time, which the writers of its buckets share,
 * and one committer commits the sessions in order.
 */
@Internal
@NullMarked
package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
