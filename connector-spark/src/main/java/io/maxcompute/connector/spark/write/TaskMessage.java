package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.write.route.TaskResult;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** A task's result in its stored form, which unlike a record passes through Kryo too. */
final class TaskMessage implements WriterCommitMessage {
  private static final long serialVersionUID = 1L;

  private static final long MOST_RESULT_BYTES = 256 << 20;

  private final byte[][] parts;

  <T> TaskMessage(List<T> values, Function<T, byte[]> encode) {
    parts = values.stream().map(encode).toArray(byte[][]::new);
  }

  static TaskMessage of(TaskResult result) {
    return new TaskMessage(List.of(result), TaskResult::toBytes);
  }

  static List<TaskResult> results(WriterCommitMessage[] messages) {
    return decodeAll(messages, TaskResult::fromBytes);
  }

  /** Spark leaves null for a task that has not finished. */
  static <T> List<T> decodeAll(WriterCommitMessage[] messages, Function<byte[], T> decode) {
    return Arrays.stream(messages)
        .filter(Objects::nonNull)
        .flatMap(message -> Arrays.stream(((TaskMessage) message).parts))
        .map(decode)
        .toList();
  }

  /**
   * The most bytes of rows that a job's messages may carry together. Spark keeps every result until
   * the commit, and fails a job whose results are too large.
   */
  static long mostRowBytes() {
    long allowed = SparkEnv.get().conf().getSizeAsBytes("spark.driver.maxResultSize", "1g");
    long fitting = Math.min(MOST_RESULT_BYTES, Runtime.getRuntime().maxMemory() / 8);
    return allowed > 0 ? Math.min(fitting, allowed / 4) : fitting;
  }
}
