/**
 * Upserts into Delta tables. Concurrent sessions on a partition conflict, and no call removes rows
 * from one. So an engine sends all rows of a partition to one {@link
 * io.maxcompute.connector.common.upsert.UpsertWriter}, which puts them into a session of its own,
 * and one {@link io.maxcompute.connector.common.upsert.UpsertCommitter} commits the sessions in
 * order.
 */
@NullMarked
package io.maxcompute.connector.common.upsert;

import org.jspecify.annotations.NullMarked;
