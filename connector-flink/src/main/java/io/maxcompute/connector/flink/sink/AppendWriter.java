package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import io.maxcompute.connector.flink.convert.RowCopier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;

/** Appends a stream's rows. */
final class AppendWriter<T> implements MaxComputeWriter<T> {
  private final SinkSpec sink;
  private final Function<T, RowData> converter;
  private final RowCopier copier;
  private final StreamWriter writer;
  private final SinkMetrics metrics;
  private final ProcessingTimeService timers;
  private final TaskServices task;
  private boolean ticked;
  private boolean flushed;
  private boolean ended;

  AppendWriter(
      SinkSpec sink, Function<T, RowData> converter, WriterInitContext context, Duration interval) {
    this.sink = sink;
    this.converter = converter;
    MaxCompute service = MaxCompute.connect(sink.settings());
    copier = sink.copier();
    task = TaskServices.of(context);
    writer =
        StreamWriter.open(
            service,
            sink.spec(),
            task.spoolDirectory(),
            interval,
            context.getTaskInfo().getNumberOfParallelSubtasks());
    metrics = new SinkMetrics(service, context.metricGroup());
    metrics.showBacklog(writer::since, writer::spooledBytes);
    timers = context.getProcessingTimeService();
    scheduleTick();
  }

  @Override
  public void write(T element, SinkWriter.Context context) {
    sink.append(converter.apply(element), copier, writer);
    metrics.countRow();
  }

  @Override
  public void flush(boolean endOfInput) {
    ended = endOfInput;
  }

  @Override
  public Collection<Committable> prepareCommit() {
    if (!flushed) {
      flushed = true;
      divideBudget();
    }
    StreamWriter.Output output = metrics.sending(writer::flush);
    List<Committable> all = new ArrayList<>();
    output.sessions().forEach(session -> all.add(new Committable.Append(session)));
    output.held().forEach(rows -> all.add(new Committable.Rows(rows)));
    all.add(new Committable.Report(output.report()));
    return all;
  }

  @Override
  public void close() {
    ended = true;
    writer.close();
  }

  /**
   * The job's other sinks have usually started by the first tick, and surely by the first flush.
   */
  private void divideBudget() {
    writer.divideBudgetAmong(task.streamsInto(sink.spec().table().id()));
  }

  private void scheduleTick() {
    timers.registerTimer(
        timers.getCurrentProcessingTime() + StreamWriter.TICK.toMillis(),
        time -> {
          if (!ended) {
            if (!ticked) {
              ticked = true;
              divideBudget();
            }
            metrics.counting(writer::tick);
            scheduleTick();
          }
        });
  }
}
