package io.maxcompute.connector.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.flink.sink.MaxComputeSink;
import io.maxcompute.connector.flink.source.MaxComputeSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gives each test an emulator with {@code t(id, v)} and {@code p(id, v)} by {@code ds}, and ways to
 * run jobs.
 */
public abstract class FlinkTest {
  protected static final RowType T =
      RowType.of(
          new LogicalType[] {new BigIntType(), VarCharType.STRING_TYPE}, new String[] {"id", "v"});
  protected static final RowType P =
      RowType.of(
          new LogicalType[] {new BigIntType(), VarCharType.STRING_TYPE, VarCharType.STRING_TYPE},
          new String[] {"id", "v", "ds"});

  protected final Emulator emulator = Emulator.start();
  private final List<Job> jobs = new ArrayList<>();

  @TempDir protected Path directory;

  @BeforeEach
  void createTables() {
    emulator.sql(
        "CREATE TABLE t (id BIGINT, v STRING); CREATE TABLE p (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
  }

  @AfterEach
  void stopEverything() {
    jobs.forEach(Job::cancel);
    emulator.close();
  }

  protected Cluster cluster() {
    return Cluster.shared();
  }

  /** With exactly this parallelism. */
  protected StreamExecutionEnvironment batch(int parallelism, String... settings) {
    return adaptiveBatch(
        parallelism, with(settings, "execution.batch.adaptive.auto-parallelism.enabled", "false"));
  }

  /** As by default: Flink chooses each step's parallelism by its data, up to this one. */
  protected StreamExecutionEnvironment adaptiveBatch(int most, String... settings) {
    return cluster().environment(most, with(settings, "execution.runtime-mode", "batch"));
  }

  /** Checkpoints are on and are kept, but without an interval happen only when the test asks. */
  protected StreamExecutionEnvironment checkpointed(int parallelism, String... settings) {
    return cluster()
        .environment(
            parallelism,
            with(
                settings,
                "execution.checkpointing.interval",
                "3650 d",
                // Flink 2 starts with a checkpoint after this pause, whatever the interval.
                "execution.checkpointing.min-pause",
                List.of(settings).contains("execution.checkpointing.interval") ? "0s" : "300 d",
                "execution.checkpointing.dir",
                directory.toUri().toString(),
                "execution.checkpointing.externalized-checkpoint-retention",
                "RETAIN_ON_CANCELLATION"));
  }

  protected StreamExecutionEnvironment restored(int parallelism, String path) {
    return checkpointed(parallelism, "execution.state-recovery.path", path);
  }

  /** Batch SQL, with the emulator's project as the current catalog {@code mc}. */
  protected StreamTableEnvironment sql() {
    return sql(adaptiveBatch(2));
  }

  protected StreamTableEnvironment sql(StreamExecutionEnvironment env) {
    StreamTableEnvironment tables = tables(env);
    tables.executeSql("CREATE CATALOG mc WITH ('type' = 'maxcompute', " + options() + ")");
    tables.useCatalog("mc");
    return tables;
  }

  protected static StreamTableEnvironment tables(StreamExecutionEnvironment env) {
    boolean batch =
        env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    return StreamTableEnvironment.create(
        env, batch ? EnvironmentSettings.inBatchMode() : EnvironmentSettings.inStreamingMode());
  }

  /** The emulator's options and these keys and values, as SQL. */
  protected String options(String... more) {
    return optionMap(more).entrySet().stream()
        .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
        .collect(Collectors.joining(", "));
  }

  protected String connector(String... more) {
    return " WITH ('connector' = 'maxcompute', " + options(more) + ")";
  }

  /** The options of a table that Flink's file system connector keeps in a new folder. */
  protected String files(String folder) {
    return " WITH ('connector' = 'filesystem', 'format' = 'csv', 'csv.null-literal' = 'null', 'path' = '%s')"
        .formatted(directory.resolve(folder).toUri());
  }

  protected MaxComputeSource.Builder source(String table, String... more) {
    return MaxComputeSource.builder().options(optionMap(more)).table(table);
  }

  protected MaxComputeSink.Builder sink(String table, String... more) {
    return MaxComputeSink.builder().options(optionMap(more)).table(table);
  }

  protected Job start(StreamExecutionEnvironment env) {
    return track(Cluster.call(env::executeAsync));
  }

  protected Job start(TableEnvironment tables, String insert) {
    return track(tables.executeSql(insert).getJobClient().orElseThrow());
  }

  protected void run(TableEnvironment tables, String statement) {
    tables.executeSql(statement).getJobClient().map(this::track).ifPresent(Job::awaitEnd);
  }

  /** Each row as Flink prints it, without the kind of an insert: {@code 1, a}. */
  protected static List<String> query(TableEnvironment tables, String select) {
    return collect(tables, select).stream()
        .map(row -> row.toString().replaceAll("(?s)^\\+I\\[(.*)]$", "$1"))
        .toList();
  }

  protected static List<Row> collect(TableEnvironment tables, String select) {
    return Cluster.call(
        () -> {
          try (CloseableIterator<Row> rows = tables.executeSql(select).collect()) {
            return CollectionUtil.iteratorToList(rows);
          }
        });
  }

  /** The messages of the failure and of all its causes. */
  protected static String failure(ThrowingCallable action) {
    Throwable thrown = catchThrowable(action);
    assertThat(thrown).as("a failure").isNotNull();
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .map(Throwable::toString)
        .collect(Collectors.joining("\n"));
  }

  /** The first column of the table's committed rows, sorted. */
  protected List<Long> ids(String table) {
    return emulator.rows(table).stream().map(values -> (Long) values.get(0)).sorted().toList();
  }

  protected void awaitIds(String table, List<Long> expected) {
    Cluster.await("rows " + expected, () -> emulator.count(table) >= expected.size());
    assertThat(ids(table)).isEqualTo(expected);
  }

  protected static List<Long> range(long first, long last) {
    return LongStream.rangeClosed(first, last).boxed().toList();
  }

  protected static List<List<Object>> rows(long first, long last) {
    return range(first, last).stream().map(id -> List.<Object>of(id, "v" + id)).toList();
  }

  /** The partitions on which download sessions were opened. */
  protected List<String> downloaded(String table) {
    return emulator.requests(Operation.CREATE_DOWNLOAD).stream()
        .filter(request -> request.table().equals(table))
        .map(Request::partition)
        .toList();
  }

  /** The partitions of which rows were asked for. */
  protected List<String> read(String table) {
    return emulator.requests(Operation.READ).stream()
        .filter(request -> request.table().equals(table))
        .map(Request::partition)
        .toList();
  }

  private Map<String, String> optionMap(String... more) {
    Map<String, String> options = emulator.options();
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    return options;
  }

  private Job track(JobClient client) {
    Job job = new Job(cluster(), client);
    jobs.add(job);
    return job;
  }

  private static String[] with(String[] settings, String... defaults) {
    return Stream.concat(Arrays.stream(defaults), Arrays.stream(settings)).toArray(String[]::new);
  }
}
