package io.maxcompute.connector.flink.sink;

import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;

/** Fills in the one method that Flink 1.20 demands of a sink and Flink 2 no longer has. */
abstract class SinkBase<T> implements Sink<T> {
  private static final long serialVersionUID = 1L;

  @Override
  @SuppressWarnings("deprecation")
  public SinkWriter<T> createWriter(Sink.InitContext context) {
    throw new UnsupportedOperationException("Flink calls createWriter(WriterInitContext) instead");
  }
}
