package io.maxcompute.connector.it.flink;

import io.maxcompute.connector.it.driver.FlinkDriver.Change;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Turns a checkpointed sequence of positions into changes, slowly, and crashes on the way. */
final class Changelog implements MapFunction<Long, Row> {
  private static final long serialVersionUID = 1L;

  /** Spreads the changes over several checkpoints. */
  private static final int PAUSE_MILLIS = 10;

  /** Static, to outlast a restart. */
  private static final Set<String> CRASHED = ConcurrentHashMap.newKeySet();

  private final String job;
  private final List<Change> changes;
  private final Set<Integer> crashes;

  Changelog(String job, List<Change> changes, Set<Integer> crashes) {
    this.job = job;
    this.changes = changes;
    this.crashes = crashes;
  }

  Table table(StreamExecutionEnvironment streams, StreamTableEnvironment tables) {
    DataStream<Row> rows =
        streams
            .fromSequence(0, changes.size() - 1)
            .setParallelism(1)
            .map(
                this,
                Types.ROW_NAMED(
                    new String[] {"id", "v", "ds"}, Types.LONG, Types.STRING, Types.STRING))
            .setParallelism(1);
    if (changes.stream().allMatch(change -> change.kind().equals(RowKind.INSERT.name()))) {
      return tables.fromDataStream(rows);
    }
    Schema keyed =
        Schema.newBuilder()
            .column("id", "BIGINT NOT NULL")
            .column("v", "STRING")
            .column("ds", "STRING NOT NULL")
            .primaryKey("id", "ds")
            .build();
    return tables.fromChangelogStream(rows, keyed, ChangelogMode.all());
  }

  @Override
  public Row map(Long position) throws InterruptedException {
    if (crashes.contains(position.intValue()) && CRASHED.add(job + "/" + position)) {
      throw new IllegalStateException("Planned crash before change " + position);
    }
    Thread.sleep(PAUSE_MILLIS);
    Change change = changes.get(position.intValue());
    return Row.ofKind(
        RowKind.valueOf(change.kind()), change.id(), change.value(), change.partition());
  }
}
