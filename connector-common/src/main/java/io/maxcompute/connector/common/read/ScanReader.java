package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.SplitReader;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.read.transport.SqlResultReader;
import io.maxcompute.connector.common.read.transport.StorageReader;
import io.maxcompute.connector.common.read.transport.TunnelReader;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.type.Column;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads splits of any transport. */
public final class ScanReader implements SplitReader {
  private final MaxCompute service;
  private final List<Column> columns;
  private final Map<Transport, SplitReader> readers = new EnumMap<>(Transport.class);
  private @Nullable SplitReader current;

  /** {@code columns} is {@link Projection#download}. */
  public ScanReader(MaxCompute service, List<Column> columns) {
    this.service = service;
    this.columns = columns;
  }

  @Override
  public void open(ReadSplit split) {
    SplitReader reader = readers.computeIfAbsent(split.transport(), this::reader);
    if (current != null && current != reader) {
      current.close();
    }
    current = reader;
    reader.open(split);
    service.stats().addRowsPlanned(split.plannedRows());
  }

  @Override
  public boolean next(Batch into) {
    if (current == null || !current.next(into)) {
      return false;
    }
    service.stats().addRowsReceived(into.rowCount());
    return true;
  }

  @Override
  public void close() {
    if (current != null) {
      current.close();
    }
  }

  private SplitReader reader(Transport transport) {
    return switch (transport) {
      case TUNNEL -> new TunnelReader(service, columns);
      case STORAGE -> new StorageReader(service, columns);
      case SQL -> new SqlResultReader(service, columns);
    };
  }
}
