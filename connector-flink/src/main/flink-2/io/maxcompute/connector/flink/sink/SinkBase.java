package io.maxcompute.connector.flink.sink;

import org.apache.flink.api.connector.sink2.Sink;

/** Empty on this line. The copy for Flink 1.20 implements a method that only that line has. */
abstract class SinkBase<T> implements Sink<T> {
  private static final long serialVersionUID = 1L;
}
