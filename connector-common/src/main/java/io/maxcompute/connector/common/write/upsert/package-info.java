/**
 * The route into Delta tables. Concurrent sessions on a partition conflict, and no call removes
 * rows from one. So an engine sends all rows of a partition to one writer, which puts them into a
 * session of its own, and one committer commits the sessions in order.
 */
@Internal
@NullMarked
package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
