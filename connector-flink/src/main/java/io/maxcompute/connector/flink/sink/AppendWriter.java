package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.direct.SessionWriter;
import io.maxcompute.connector.flink.convert.RowCopier;
import java.nio.file.Path;
import java.util.Collection;
import java.util.function.Function;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.table.data.RowData;

/**
 * Uploads a stream's rows before each checkpoint. It has no state: its sessions pass to the
 * committer.
 */
final class AppendWriter<T> implements CommittingSinkWriter<T, Committable> {
  private final SinkSpec sink;
  private final Function<T, RowData> converter;
  private final RowCopier copier;
  private final SessionWriter sessions;
  private final SinkMetrics metrics;

  AppendWriter(SinkSpec sink, Function<T, RowData> converter, SinkWriterMetricGroup group) {
    this.sink = sink;
    this.converter = converter;
    MaxCompute service = MaxCompute.connect(sink.settings());
    copier = sink.copier();
    sessions =
        new SessionWriter(service, sink.spec(), Path.of(System.getProperty("java.io.tmpdir")));
    metrics = new SinkMetrics(service, group);
  }

  @Override
  public void write(T element, SinkWriter.Context context) {
    sink.append(converter.apply(element), copier, sessions);
    metrics.countRow();
  }

  /** Flink calls {@link #prepareCommit} right after this. */
  @Override
  public void flush(boolean endOfInput) {}

  @Override
  public Collection<Committable> prepareCommit() {
    return metrics.sending(sessions::flush).stream()
        .<Committable>map(Committable.Append::new)
        .toList();
  }

  @Override
  public void close() {
    sessions.close();
  }
}
