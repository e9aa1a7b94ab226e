package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.flink.source.MaxComputeSource;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Gives a source its own name in the execution plan and the web UI. Flink renames the last operator
 * of a scan, so the source is followed by one that does nothing.
 */
record NamedSourceProvider(
    MaxComputeSource<RowData> source, String name, @Nullable Integer parallelism)
    implements DataStreamScanProvider {
  @Override
  public DataStream<RowData> produceDataStream(
      ProviderContext context, StreamExecutionEnvironment env) {
    SingleOutputStreamOperator<RowData> rows =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), name);
    if (parallelism != null) {
      rows.setParallelism(parallelism);
    }
    return rows.map(row -> row, source.getProducedType());
  }

  @Override
  public boolean isBounded() {
    return source.getBoundedness() == Boundedness.BOUNDED;
  }

  @Override
  public Optional<Integer> getParallelism() {
    return Optional.ofNullable(parallelism);
  }
}
