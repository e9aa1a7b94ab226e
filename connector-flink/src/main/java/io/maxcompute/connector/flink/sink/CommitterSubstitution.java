package io.maxcompute.connector.flink.sink;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;

/**
 * The stream to which Flink attaches a sink's committer. It attaches ours instead.
 *
 * <p>Flink's operator can keep nothing for a later checkpoint. One more operator before it would
 * change the ids that Flink derives from a job's shape, and so orphan every released savepoint. In
 * its place, ours gets its name, its id and its state.
 */
final class CommitterSubstitution extends DataStream<CommittableMessage<Committable>> {
  private final StreamCommitOperatorFactory committer;

  CommitterSubstitution(
      DataStream<CommittableMessage<Committable>> written, StreamCommitOperatorFactory committer) {
    super(written.getExecutionEnvironment(), written.global().getTransformation());
    this.committer = committer;
  }

  @Override
  @SuppressWarnings("unchecked")
  public <R> SingleOutputStreamOperator<R> transform(
      String name,
      TypeInformation<R> type,
      OneInputStreamOperatorFactory<CommittableMessage<Committable>, R> flinksOwn) {
    // The operator emits nothing, so any type will do.
    return super.transform(
            name,
            type,
            (OneInputStreamOperatorFactory<CommittableMessage<Committable>, R>) committer)
        .setParallelism(1);
  }
}
