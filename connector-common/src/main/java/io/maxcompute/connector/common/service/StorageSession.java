package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.type.Column;
import java.util.List;

/**
 * A fixed set of rows that the Storage API serves.
 *
 * @param byRows whether it is read by ranges of rows. Otherwise the service has cut it into splits,
 *     whose rows it does not count
 * @param count of its rows, or else of its splits
 */
public record StorageSession(
    DownloadSource.Storage source, String id, boolean byRows, long count, List<Column> columns) {}
