package io.maxcompute.connector.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.testutils.logging.LoggerAuditingExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.event.Level;

/** Alone, because it changes the logging configuration. */
@Isolated
class PaceWarningTest extends FlinkTest {
  @RegisterExtension
  final LoggerAuditingExtension log = new LoggerAuditingExtension(Protocol.class, Level.WARN);

  @Test
  void aStreamThatWouldExceedTheBlockRateSaysWhatToChange() {
    StreamExecutionEnvironment env = checkpointed(3, "execution.checkpointing.interval", "1s");
    DataStream<RowData> rows = new Feed().stream(env, T);
    rows.sinkTo(sink("t").build());
    rows.sinkTo(sink("p", "partition", "ds=a").build()).setParallelism(1);

    start(env).awaitRunning();

    assertThat(log.getMessages())
        .singleElement()
        .asString()
        .contains("demo.t has 3 writers", "at least 1800 ms", "sink.parallelism");
  }
}
