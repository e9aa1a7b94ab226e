package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.flink.convert.RowCopier;
import java.io.File;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.SerializedValue;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * One task of a batch write: spools its rows, and sends them as one block when they end.
 *
 * <p>A sink's own writer cannot reach a coordinator, and a second input to bring it the handle
 * would push every row through a shuffle. This operator is chained to the one that produces the
 * rows.
 */
final class UploadOperator<T> extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<T, byte[]>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final long LONGEST_PAUSE_MILLIS = 500;

  private final Target target;
  private final SerializableFunction<T, RowData> converter;
  private final transient MaxCompute service;
  private final transient RowCopier copier;
  private final transient SinkMetrics sinkMetrics;
  private transient @Nullable WriteHandle handle;

  /** Stays null if the task's part is settled already. */
  private transient @Nullable TaskWriter writer;

  UploadOperator(
      Target target,
      SerializableFunction<T, RowData> converter,
      StreamOperatorParameters<byte[]> parameters) {
    this.target = target;
    this.converter = converter;
    processingTimeService = parameters.getProcessingTimeService();
    setup(parameters.getContainingTask(), parameters.getStreamConfig(), parameters.getOutput());
    service = MaxCompute.connect(target.settings());
    copier = target.copier();
    sinkMetrics = new SinkMetrics(service, getMetricGroup());
  }

  @Override
  public void open() throws Exception {
    UploadRequest.Answer answer = ask(null);
    for (long pause = 5;
        answer.handle() == null;
        pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      Thread.sleep(pause);
      answer = ask(null);
    }
    WriteHandle shared = Objects.requireNonNull(answer.handle());
    handle = shared;
    if (answer.settled() == null) {
      TaskInfo task = getRuntimeContext().getTaskInfo();
      File[] disks = getContainingTask().getEnvironment().getIOManager().getSpillingDirectories();
      int index = task.getIndexOfThisSubtask();
      writer =
          new BatchWrite(service, target.spec())
              .openTask(
                  shared, index, task.getAttemptNumber(), disks[index % disks.length].toPath());
    }
  }

  @Override
  public void processElement(StreamRecord<T> element) {
    if (writer != null) {
      target.append(converter.apply(element.getValue()), copier, writer);
      sinkMetrics.countRow();
    }
  }

  @Override
  public void endInput() throws Exception {
    TaskResult own = writer == null ? null : sinkMetrics.sending(writer::finish);
    TaskResult settled = ask(own).settled();
    TaskResult result = Objects.requireNonNull(settled == null ? own : settled);
    Committable part = new Committable.Part(Objects.requireNonNull(handle), result);
    output.collect(new StreamRecord<>(Committable.SERIALIZER.serialize(part)));
  }

  @Override
  public void close() throws Exception {
    if (writer != null) {
      writer.close();
    }
    super.close();
  }

  private UploadRequest.Answer ask(@Nullable TaskResult result)
      throws IOException, InterruptedException, ExecutionException, ClassNotFoundException {
    TaskInfo task = getRuntimeContext().getTaskInfo();
    UploadRequest request =
        new UploadRequest(
            task.getIndexOfThisSubtask(),
            task.getNumberOfParallelSubtasks(),
            task.getAttemptNumber(),
            result);
    return UploadRequest.Answer.of(
        getContainingTask()
            .getEnvironment()
            .getOperatorCoordinatorEventGateway()
            .sendRequestToCoordinator(getOperatorID(), new SerializedValue<>(request))
            .get());
  }
}
