package io.maxcompute.connector.flink.sink;

import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableFunction;

/** Gives {@link UploadOperator} its coordinator. */
final class UploadOperatorFactory<T> extends AbstractStreamOperatorFactory<byte[]>
    implements OneInputStreamOperatorFactory<T, byte[]>, CoordinatedOperatorFactory<byte[]> {
  private static final long serialVersionUID = 1L;

  private record Provider(SinkSpec sink, OperatorID operator)
      implements OperatorCoordinator.Provider {
    @Override
    public OperatorID getOperatorId() {
      return operator;
    }

    @Override
    public OperatorCoordinator create(OperatorCoordinator.Context context) {
      return new UploadCoordinator(sink, context);
    }
  }

  private final SinkSpec sink;
  private final SerializableFunction<T, RowData> converter;

  UploadOperatorFactory(SinkSpec sink, SerializableFunction<T, RowData> converter) {
    this.sink = sink;
    this.converter = converter;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  @SuppressWarnings("unchecked")
  public <O extends StreamOperator<byte[]>> O createStreamOperator(
      StreamOperatorParameters<byte[]> parameters) {
    UploadOperator<T> operator = new UploadOperator<>(sink, converter, parameters);
    parameters
        .getOperatorEventDispatcher()
        .registerEventHandler(operator.getOperatorID(), operator);
    return (O) operator;
  }

  @Override
  public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID operator) {
    return new Provider(sink, operator);
  }

  @Override
  @SuppressWarnings("rawtypes")
  public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
    return UploadOperator.class;
  }
}
