package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.upsert.UpsertWriter;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.convert.RowCopier;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Uploads the changes to a Delta table before each checkpoint, and at the end of the input. */
final class ChangelogWriter<T> implements CommittingSinkWriter<T, Committable> {
  private final Function<T, RowData> converter;
  private final boolean partial;
  private final int[] valueColumns;
  private final RowCopier wholeRow;
  private final RowCopier keyOnly;
  private final UpsertWriter upserts;
  private final SinkMetrics metrics;

  ChangelogWriter(SinkSpec sink, Function<T, RowData> converter, SinkWriterMetricGroup group) {
    this.converter = converter;
    partial = sink.isPartial();
    wholeRow = sink.copier();
    List<Column> values = sink.valueColumns();
    valueColumns = values.stream().mapToInt(sink.spec().table().columns()::indexOf).toArray();
    keyOnly =
        new RowCopier(
            sink.fields(),
            sink.spec(),
            sink.columns().stream().filter(column -> !values.contains(column)).toList(),
            sink.zone());
    MaxCompute service = MaxCompute.connect(sink.settings());
    upserts =
        new UpsertWriter(service, sink.upsertSpec(), Path.of(System.getProperty("java.io.tmpdir")));
    metrics = new SinkMetrics(service, group);
  }

  @Override
  public void write(T element, SinkWriter.Context context) {
    try {
      write(converter.apply(element));
    } catch (RuntimeException e) {
      throw Restarts.endIfPermanent(e);
    }
    metrics.countRow();
  }

  private void write(RowData row) {
    RowKind kind = row.getRowKind();
    if (kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER) {
      wholeRow.begin(row, upserts);
      upserts.endRow();
    } else if (partial) {
      // The row's other columns are not this write's to delete.
      BatchBuilder cleared = keyOnly.begin(row, upserts);
      for (int column : valueColumns) {
        cleared.column(column).writeNull();
      }
      upserts.endRow();
    } else {
      keyOnly.begin(row, upserts);
      upserts.endDelete();
    }
  }

  /** Flink calls {@link #prepareCommit} right after this. */
  @Override
  public void flush(boolean endOfInput) {}

  @Override
  public Collection<Committable> prepareCommit() {
    return metrics.sending(upserts::flush).stream()
        .<Committable>map(Committable.Upsert::new)
        .toList();
  }

  @Override
  public void close() {
    upserts.close();
  }
}
