package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.stream.BlockBudget;
import io.maxcompute.connector.common.write.stream.StreamCommitter;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import io.maxcompute.connector.common.write.upsert.UpsertShare;
import io.maxcompute.connector.flink.Restarts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.OperatorStateCheckpointOutputStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Runs a stream's {@link StreamCommitter} on Flink's checkpoints.
 *
 * <p>Its state is raw, because the kept changes of an upsert may not fit the heap. It is one
 * partition, which Flink gives to the first subtask at any parallelism.
 */
final class StreamCommitOperator extends AbstractStreamOperator<Object>
    implements OneInputStreamOperator<CommittableMessage<Committable>, Object>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final SinkSpec sink;
  private final boolean checkpointsAreOn;
  private final transient StreamCommitter committer;
  private final transient SinkMetrics sinkMetrics;
  private final transient TaskServices task;
  private final transient BlockBudget budget;
  private final transient List<UpsertShare> shares = new ArrayList<>();
  private transient long watermark = Long.MIN_VALUE;
  private transient boolean hasState;
  private transient boolean budgetUndivided;

  StreamCommitOperator(
      SinkSpec sink, Duration interval, String run, StreamOperatorParameters<Object> parameters) {
    this.sink = sink;
    checkpointsAreOn = !interval.isZero();
    processingTimeService = parameters.getProcessingTimeService();
    setup(parameters.getContainingTask(), parameters.getStreamConfig(), parameters.getOutput());
    MaxCompute service = MaxCompute.connect(sink.settings());
    task = new TaskServices(getRuntimeContext());
    budget = BlockBudget.ofCommitter(interval);
    committer = new StreamCommitter(service, sink.spec(), task.spoolDirectory(), budget, run);
    sinkMetrics = new SinkMetrics(service, getMetricGroup());
    sinkMetrics.showBacklog(() -> committer.backlog().since(), () -> committer.backlog().bytes());
    sinkMetrics.showPendingSessions(() -> committer.backlog().sessions());
    hasState = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    ListState<byte[]> released =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>(
                    ReleasedCommitterState.NAME, BytePrimitiveArraySerializer.INSTANCE));
    try {
      for (byte[] entry : released.get()) {
        ReleasedCommitterState.read(entry, getMetricGroup()).forEach(this::add);
      }
      for (StatePartitionStreamProvider partition : context.getRawOperatorStateInputs()) {
        committer.readState(partition.getStream());
        hasState = true;
      }
    } catch (MaxComputeException e) {
      // A restart would read the same bytes.
      throw Restarts.end(e);
    }
    if (!sink.upserts() && !StreamWriter.isAtLeastOnce(sink.settings())) {
      task.spendsBlocksOf(sink.spec().table().id());
      budgetUndivided = true;
    }
    released.update(List.of(ReleasedCommitterState.successorMark()));
    commit(committer::commitRestored);
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<Committable>> element) {
    if (element.getValue() instanceof CommittableWithLineage<Committable> message) {
      sinkMetrics.counting(() -> add(message.getCommittable()));
    }
  }

  /** Barriers are aligned here, so at a snapshot every writer has flushed its rows before this. */
  @Override
  public void processWatermark(Watermark mark) {
    watermark = mark.getTimestamp();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    if (hasState) {
      prepare(context.getCheckpointId());
      OperatorStateCheckpointOutputStream out = context.getRawOperatorStateOutput();
      out.startNewPartition();
      committer.writeState(out);
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    commit(() -> committer.commit(checkpointId));
  }

  @Override
  public void endInput() {
    watermark = Long.MAX_VALUE;
    sinkMetrics.sendingAll(committer::sendAll);
    if (!checkpointsAreOn) {
      prepare(Long.MAX_VALUE);
      commit(() -> committer.commit(Long.MAX_VALUE));
    }
  }

  @Override
  public void close() throws Exception {
    committer.close();
    super.close();
  }

  private void add(Committable committable) {
    if (committable instanceof Committable.Append append) {
      committer.add(append.session());
    } else if (committable instanceof Committable.Upsert upsert) {
      committer.add(upsert.session());
    } else if (committable instanceof Committable.Share share) {
      shares.add(share.share());
    } else if (committable instanceof Committable.Rows rows) {
      committer.add(rows.rows());
    } else if (committable instanceof Committable.Changes changes) {
      committer.add(changes.chunk());
    } else {
      committer.add(((Committable.Report) committable).report());
    }
  }

  private void prepare(long checkpointId) {
    if (budgetUndivided) {
      budgetUndivided = false;
      budget.divideAmong(task.streamsInto(sink.spec().table().id()));
    }
    sinkMetrics.counting(() -> committer.add(shares, checkpointId, task.upsertLedger()));
    shares.clear();
    sinkMetrics.sendingAll(() -> committer.prepare(checkpointId, watermark));
  }

  private void commit(Runnable commit) {
    TableCommitter.reportingFailure(sink, commit);
  }
}
