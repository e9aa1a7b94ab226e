package io.maxcompute.connector.common.table;

import java.io.Serializable;

/**
 * The service's statistics for a table or partition. They may be out of date, so no result may
 * depend on them.
 *
 * @param bytes as stored, which is compressed
 * @param rows negative when unknown
 */
public record StoredSize(long bytes, long rows) implements Serializable {}
