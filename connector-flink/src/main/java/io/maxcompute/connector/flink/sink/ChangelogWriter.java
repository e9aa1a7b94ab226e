package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.stream.WriterReport;
import io.maxcompute.connector.common.write.upsert.FlushedChanges;
import io.maxcompute.connector.common.write.upsert.SessionSharing;
import io.maxcompute.connector.common.write.upsert.UpsertWriter;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.convert.RowCopier;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * Uploads the changes to some buckets of a Delta table, before each checkpoint and at the end of
 * the input.
 */
final class ChangelogWriter<T> implements MaxComputeWriter<T> {
  private static final int ROWS_PER_MEASURE = 8192;

  private final Function<T, RowData> converter;
  private final boolean partial;
  private final int[] valueColumns;
  private final RowCopier wholeRow;
  private final RowCopier keyOnly;
  private final UpsertWriter upserts;
  private final SessionSharing sharing;
  private final SinkMetrics metrics;
  private final boolean streaming;
  private volatile long since = WriterReport.NO_ROWS;
  private volatile long spooledBytes;
  private int rowsUnmeasured;

  ChangelogWriter(
      SinkSpec sink, Function<T, RowData> converter, WriterInitContext context, CommitMode mode) {
    streaming = mode == CommitMode.AT_CHECKPOINTS;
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
    TaskServices task = TaskServices.of(context);
    TaskInfo subtask = context.getTaskInfo();
    upserts = new UpsertWriter(service, sink.upsertSpec(), task.spoolDirectory());
    sharing =
        new SessionSharing(
            task.upsertLedger(),
            task.operatorId(),
            subtask.getIndexOfThisSubtask(),
            subtask.getNumberOfParallelSubtasks(),
            context.getRestoredCheckpointId().orElse(0),
            mode.restartsTogether() ? subtask.getAttemptNumber() : 0);
    metrics = new SinkMetrics(service, context.metricGroup());
    metrics.showBacklog(() -> since, () -> spooledBytes);
  }

  @Override
  public void write(T element, SinkWriter.Context context) {
    try {
      write(converter.apply(element));
      if (streaming) {
        upserts.sendIfFull(sharing);
      }
    } catch (RuntimeException e) {
      throw Restarts.endIfPermanent(e);
    }
    metrics.countRow();
    if (rowsUnmeasured-- == 0) {
      rowsUnmeasured = ROWS_PER_MEASURE;
      since = Math.min(since, System.currentTimeMillis());
      spooledBytes = upserts.spooledBytes();
    }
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

  @Override
  public List<Boolean> snapshotState(long checkpointId) {
    sharing.beginRound(checkpointId);
    return List.of();
  }

  @Override
  public Collection<Committable> prepareCommit() {
    Collection<Committable> all =
        streaming
            ? withChanges(metrics.sending(() -> upserts.flushWithChanges(sharing)))
            : metrics.sending(() -> upserts.flushShares(sharing)).stream()
                .<Committable>map(Committable.Share::new)
                .toList();
    since = WriterReport.NO_ROWS;
    spooledBytes = 0;
    rowsUnmeasured = 0;
    return all;
  }

  /** The changes may not fit the heap, so each chunk is read as Flink sends it on. */
  private Collection<Committable> withChanges(FlushedChanges flushed) {
    List<Committable> last = new ArrayList<>();
    flushed.shares().forEach(share -> last.add(new Committable.Share(share)));
    last.add(new Committable.Report(new WriterReport(since, 0, List.of())));
    return new AbstractCollection<>() {
      @Override
      public int size() {
        return flushed.chunks() + last.size();
      }

      @Override
      public Iterator<Committable> iterator() {
        Iterator<Committable> rest = last.iterator();
        return Stream.generate(
                () -> flushed.hasNext() ? new Committable.Changes(flushed.next()) : rest.next())
            .limit(size())
            .iterator();
      }
    };
  }

  @Override
  public void close() {
    upserts.close();
  }
}
