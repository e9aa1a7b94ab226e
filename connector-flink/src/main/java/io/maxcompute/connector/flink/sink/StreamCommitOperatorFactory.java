package io.maxcompute.connector.flink.sink;

import java.time.Duration;
import java.util.UUID;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** Makes a {@link StreamCommitOperator}. Each submission of a job has its own factory. */
final class StreamCommitOperatorFactory extends AbstractStreamOperatorFactory<Object>
    implements OneInputStreamOperatorFactory<CommittableMessage<Committable>, Object> {
  private static final long serialVersionUID = 1L;

  private final SinkSpec sink;
  private final Duration interval;
  private final String run = UUID.randomUUID().toString();

  /** {@code interval} is zero if checkpoints are off. */
  StreamCommitOperatorFactory(SinkSpec sink, Duration interval) {
    this.sink = sink;
    this.interval = interval;
  }

  @Override
  @SuppressWarnings("unchecked")
  public <O extends StreamOperator<Object>> O createStreamOperator(
      StreamOperatorParameters<Object> parameters) {
    return (O) new StreamCommitOperator(sink, interval, run, parameters);
  }

  @Override
  @SuppressWarnings("rawtypes")
  public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
    return StreamCommitOperator.class;
  }
}
