package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.type.Column;
import java.io.Serializable;
import java.util.List;

/** A fixed set of rows in a fixed order, which any number of readers can take ranges from. */
public record DownloadSession(DownloadSource source, String id, long rows, List<Column> columns)
    implements Serializable {}
