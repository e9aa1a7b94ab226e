package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import java.io.File;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.runtime.operators.coordination.OperatorEventHandler;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.mailbox.TaskMailbox;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * One task of a batch write: sends its rows as its own blocks, or passes a few on with its result.
 *
 * <p>A sink's own writer cannot reach a coordinator, and a second input to bring it the handle
 * would push every row through a shuffle. This operator is chained to the one that produces the
 * rows.
 */
final class UploadOperator<T> extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<T, byte[]>, BoundedOneInput, OperatorEventHandler {
  private static final long serialVersionUID = 1L;

  private final SinkSpec sink;
  private final SerializableFunction<T, RowData> converter;
  private final transient MaxCompute service;

  private final transient SinkMetrics sinkMetrics;
  private final transient OperatorEventGateway coordinator;
  private final transient MailboxExecutor mailbox;
  private transient UploadEvents.@Nullable Begun begun;
  private transient boolean recorded;

  /** Stays null if the task's part is settled already. */
  private transient @Nullable TaskWriter writer;

  private transient @Nullable Consumer<RowData> rows;

  UploadOperator(
      SinkSpec sink,
      SerializableFunction<T, RowData> converter,
      StreamOperatorParameters<byte[]> parameters) {
    this.sink = sink;
    this.converter = converter;
    processingTimeService = parameters.getProcessingTimeService();
    setup(parameters.getContainingTask(), parameters.getStreamConfig(), parameters.getOutput());
    service = MaxCompute.connect(sink.settings());

    sinkMetrics = new SinkMetrics(service, getMetricGroup());
    coordinator = parameters.getOperatorEventDispatcher().getOperatorEventGateway(getOperatorID());
    // Flink delivers events at the lowest priority, which the operator's own executor would pass
    // over.
    mailbox =
        getContainingTask().getMailboxExecutorFactory().createExecutor(TaskMailbox.MIN_PRIORITY);
  }

  @Override
  public void handleOperatorEvent(OperatorEvent event) {
    if (event instanceof UploadEvents.Begun announced) {
      begun = announced;
    } else {
      recorded = true;
    }
  }

  @Override
  public void open() throws Exception {
    while (begun == null) {
      mailbox.yield();
    }
    sink.settings().routes().addAll(begun.routes());
    if (begun.settled() == null) {
      TaskInfo task = getRuntimeContext().getTaskInfo();
      File[] disks = getContainingTask().getEnvironment().getIOManager().getSpillingDirectories();
      int index = task.getIndexOfThisSubtask();
      writer =
          new BatchWrite(service, sink.spec())
              .openTask(
                  begun.handle(),
                  index,
                  task.getAttemptNumber(),
                  disks[index % disks.length].toPath());
      rows = sink.into(writer);
    }
  }

  @Override
  public void processElement(StreamRecord<T> element) {
    if (rows != null) {
      rows.accept(converter.apply(element.getValue()));
      sinkMetrics.countRow();
    }
  }

  @Override
  public void endInput() throws Exception {
    UploadEvents.Begun write = Objects.requireNonNull(begun);
    TaskResult result = write.settled();
    if (result == null) {
      result = sinkMetrics.sending(Objects.requireNonNull(writer)::finish);
      coordinator.sendEventToCoordinator(new UploadEvents.Uploaded(result));
      while (!recorded) {
        mailbox.yield();
      }
    }
    Committable part = new Committable.BatchResult(write.handle(), result);
    output.collect(new StreamRecord<>(Committable.SERIALIZER.serialize(part)));
  }

  @Override
  public void close() throws Exception {
    if (writer != null) {
      writer.close();
    }
    super.close();
  }
}
