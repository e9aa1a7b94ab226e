package io.maxcompute.connector.flink;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * A source of one task, whose rows a test adds while it runs. A restore replays from its
 * checkpoint.
 */
public final class Feed implements Source<RowData, Feed.Position, Boolean> {
  private static final long serialVersionUID = 1L;
  private static final Map<UUID, Log> LOGS = new ConcurrentHashMap<>();

  private static final class Log {
    final List<RowData> rows = new CopyOnWriteArrayList<>();
    volatile int emitted;
  }

  record Position(int next) implements SourceSplit {
    @Override
    public String splitId() {
      return "position";
    }
  }

  private final UUID id = UUID.randomUUID();

  public Feed() {
    LOGS.put(id, new Log());
  }

  /** A row of numbers and text. */
  public static RowData of(RowKind kind, Object... values) {
    return GenericRowData.ofKind(
        kind,
        Arrays.stream(values)
            .map(value -> value instanceof String text ? StringData.fromString(text) : value)
            .toArray());
  }

  public DataStream<RowData> stream(StreamExecutionEnvironment env, RowType type) {
    LOGS.get(id).emitted = 0;
    return env.fromSource(this, WatermarkStrategy.noWatermarks(), "feed", InternalTypeInfo.of(type))
        .uid("feed")
        .setParallelism(1);
  }

  /** Returns once the job has emitted the row, so that the next checkpoint covers it. */
  public void insert(Object... values) {
    send(List.of(of(RowKind.INSERT, values)));
  }

  /** Returns at once, for a row that ends the job. */
  public void add(RowData row) {
    LOGS.get(id).rows.add(row);
  }

  public void send(List<RowData> rows) {
    Log log = LOGS.get(id);
    log.rows.addAll(rows);
    awaitEmitted();
  }

  public void awaitEmitted() {
    Log log = LOGS.get(id);
    Cluster.await("the rows to be emitted", () -> log.emitted == log.rows.size());
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<RowData, Position> createReader(SourceReaderContext context) {
    Log log = LOGS.get(id);
    return new SourceReader<>() {
      private int next;

      @Override
      public InputStatus pollNext(ReaderOutput<RowData> output) {
        log.emitted = next;
        if (next == log.rows.size()) {
          return InputStatus.NOTHING_AVAILABLE;
        }
        output.collect(log.rows.get(next++));
        return InputStatus.MORE_AVAILABLE;
      }

      @Override
      public CompletableFuture<Void> isAvailable() {
        return new CompletableFuture<Void>().completeOnTimeout(null, 20, TimeUnit.MILLISECONDS);
      }

      @Override
      public List<Position> snapshotState(long checkpointId) {
        return List.of(new Position(next));
      }

      @Override
      public void addSplits(List<Position> restored) {
        next = restored.get(0).next();
      }

      @Override
      public void start() {}

      @Override
      public void notifyNoMoreSplits() {}

      @Override
      public void close() {
        log.emitted = -1;
      }
    };
  }

  @Override
  public SplitEnumerator<Position, Boolean> createEnumerator(
      SplitEnumeratorContext<Position> context) {
    return new SplitEnumerator<>() {
      @Override
      public void start() {}

      @Override
      public void handleSplitRequest(int subtask, String host) {}

      @Override
      public void addSplitsBack(List<Position> splits, int subtask) {}

      @Override
      public void addReader(int subtask) {}

      @Override
      public Boolean snapshotState(long checkpointId) {
        return true;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public SplitEnumerator<Position, Boolean> restoreEnumerator(
      SplitEnumeratorContext<Position> context, Boolean state) {
    return createEnumerator(context);
  }

  @Override
  public SimpleVersionedSerializer<Position> getSplitSerializer() {
    return new StateSerializer<>(
        "a position",
        (position, out) -> out.writeInt(position.next()),
        in -> new Position(in.readInt()));
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new StateSerializer<>("nothing", (state, out) -> {}, in -> true);
  }
}
