package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.write.stream.DoneSchedule;
import java.util.Arrays;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** When a job's rows are published. The job's settings decide it, and refuse what cannot work. */
enum CommitMode {
  /** Once, when the input of a job in batch mode has ended. */
  BATCH,
  /** The same in streaming mode, for a bounded input without checkpoints. */
  AT_END,
  /** After each completed checkpoint. */
  AT_CHECKPOINTS;

  private static final Logger LOG = LoggerFactory.getLogger(CommitMode.class);

  static CommitMode of(SinkSpec sink, DataStream<?> input) {
    StreamExecutionEnvironment env = input.getExecutionEnvironment();
    RuntimeExecutionMode mode = env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE);
    boolean bounded = isBounded(input.getTransformation());
    if (mode == RuntimeExecutionMode.BATCH
        || (mode == RuntimeExecutionMode.AUTOMATIC
            && bounded
            && env.getTransformations().stream().allMatch(CommitMode::isBounded))) {
      return BATCH;
    }
    if (sink.spec().overwrites()) {
      throw new MaxComputeException(
          "Cannot overwrite "
              + sink
              + " in streaming mode. Set execution.runtime-mode=batch, or append.");
    }
    if (bounded && !env.getCheckpointConfig().isCheckpointingEnabled()) {
      return AT_END;
    }
    checkStream(sink, env, bounded);
    return AT_CHECKPOINTS;
  }

  /** Whether the failure of one writer makes all of them run again. */
  boolean restartsTogether() {
    return this != BATCH;
  }

  /**
   * For an unbounded input without checkpoints. SQL is refused. A program only gets a warning,
   * since it may end its job with a savepoint, as Flink's own tests of sinks do.
   */
  static void requireCheckpoints(SinkSpec sink, boolean inSql) {
    String reason =
        ": the input is unbounded and checkpoints are off, so no row would be published while"
            + " the job runs. Set execution.checkpointing.interval, for example to 1 min.";
    if (inSql) {
      throw new MaxComputeException("Cannot write to " + sink + reason);
    }
    LOG.warn("Only a stop with a savepoint will complete the write to {}{}", sink, reason);
  }

  /**
   * Flink 1.20.0 lets a barrier overtake the rows on their way to the committer. Later ones do not.
   */
  static void checkAlignment(SinkSpec sink, CommitMode mode, CheckpointConfig checkpoints) {
    if (mode == AT_CHECKPOINTS
        && checkpoints.isUnalignedCheckpointsEnabled()
        && DoneSchedule.of(sink.settings(), sink.spec()).isPresent()
        && Arrays.stream(StreamPartitioner.class.getMethods())
            .noneMatch(method -> method.getName().equals("disableUnalignedCheckpoints"))) {
      throw new MaxComputeException(
          "Cannot add done markers to %s under unaligned checkpoints: on this Flink a marker could come before its rows. Align them, or use a later patch release of Flink."
              .formatted(sink));
    }
  }

  private static void checkStream(SinkSpec sink, StreamExecutionEnvironment env, boolean bounded) {
    String refusal = "Cannot write to " + sink + " at checkpoints: ";
    String orBatch = " or set execution.runtime-mode=batch.";
    if (!sink.upserts()) {
      sink.spec().checkUploadable("Set execution.runtime-mode=batch.");
    }
    if (!bounded
        && env.getCheckpointConfig().isCheckpointingEnabled()
        && !env.getCheckpointConfig().isExternalizedCheckpointsEnabled()) {
      LOG.warn(
          "Flink deletes this job's checkpoints if it fails for good, and a start without them writes rows to {} again. Set {}=RETAIN_ON_CANCELLATION.",
          sink,
          CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION.key());
    }
    if (bounded
        && !env.getConfiguration()
            .get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
      throw new MaxComputeException(
          refusal
              + "the last rows would never be published. Set "
              + CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key()
              + "=true,"
              + orBatch);
    }
  }

  private static boolean isBounded(Transformation<?> output) {
    return output.getTransitivePredecessors().stream().noneMatch(CommitMode::isEndless);
  }

  private static boolean isEndless(Transformation<?> step) {
    // Flink marks SQL's VALUES, like every input format, as unbounded. The class moved in Flink 2.
    if (step instanceof LegacySourceTransformation<?> legacy
        && legacy
            .getOperator()
            .getUserFunction()
            .getClass()
            .getSimpleName()
            .equals("InputFormatSourceFunction")) {
      return false;
    }
    return step instanceof WithBoundedness source && source.getBoundedness() != Boundedness.BOUNDED;
  }
}
