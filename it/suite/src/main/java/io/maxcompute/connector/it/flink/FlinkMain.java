package io.maxcompute.connector.it.flink;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.it.baseline.flink.Digest;
import io.maxcompute.connector.it.driver.FlinkDriver;
import io.maxcompute.connector.it.driver.Probes;
import io.maxcompute.connector.it.driver.Result;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.Session;
import io.maxcompute.connector.it.remote.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/** A Flink client that submits the harness's scripts over REST. */
public final class FlinkMain implements FlinkDriver {
  /** See {@link io.maxcompute.connector.it.driver.SqlDriver}. */
  public static final class ClassSource extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public String eval(String className) throws ClassNotFoundException {
      return Probes.classSource(className);
    }

    /** Otherwise the planner would evaluate the function in the client, and not on a worker. */
    @Override
    public boolean isDeterministic() {
      return false;
    }
  }

  private final Configuration base;
  private final @Nullable MiniCluster embedded;
  private final Map<String, JobClient> jobs = new ConcurrentHashMap<>();
  private final Set<String> cancelled = ConcurrentHashMap.newKeySet();
  private final Map<String, Session> sessions = new ConcurrentHashMap<>();

  private FlinkMain(Configuration base, @Nullable MiniCluster embedded) {
    this.base = base;
    this.embedded = embedded;
  }

  /** Takes {@code embedded} to start a cluster in this JVM, or {@code client}. */
  public static void main(String[] args) throws Exception {
    Configuration base = GlobalConfiguration.loadConfiguration();
    MiniCluster cluster = null;
    if (args[0].equals("embedded")) {
      cluster =
          new MiniCluster(
              new MiniClusterConfiguration.Builder()
                  .setConfiguration(base)
                  // The builder would replace the configured number with its own default.
                  .setNumSlotsPerTaskManager(base.get(TaskManagerOptions.NUM_TASK_SLOTS))
                  .build());
      cluster.start();
      base.setString("rest.port", Integer.toString(cluster.getRestAddress().get().getPort()));
    }
    base.setString("execution.target", "remote");
    base.setString("execution.runtime-mode", "batch");
    base.setString("table.local-time-zone", "UTC");
    Server.serve(FlinkDriver.class, new FlinkMain(base, cluster));
  }

  @Override
  public void execute(Script script) {
    await(script, submit(tables(script), script));
  }

  @Override
  public List<List<@Nullable Object>> query(Script script) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    submit(tables(script), script)
        .collect()
        .forEachRemaining(row -> rows.add(FlinkRows.fields(row)));
    return rows;
  }

  @Override
  public void replay(Script script, List<Change> changes, Set<Integer> crashes) {
    Configuration config = config(script.with("execution.runtime-mode", "streaming"));
    StreamExecutionEnvironment streams = new StreamExecutionEnvironment(config);
    StreamTableEnvironment tables = StreamTableEnvironment.create(streams, settings(config));
    tables.createTemporaryView(
        "changes", new Changelog(script.id(), changes, crashes).table(streams, tables));
    await(script, submit(tables, script));
  }

  @Override
  public Checkpoints stream(Script script) {
    Script streaming = script.with("execution.runtime-mode", "streaming");
    TableResult result = submit(tables(streaming), streaming);
    await(streaming, result);
    CheckpointStatsSnapshot stats =
        requireNonNull(embedded)
            .getArchivedExecutionGraph(result.getJobClient().orElseThrow().getJobID())
            .join()
            .getCheckpointStatsSnapshot();
    return new Checkpoints(
        stats.getCounts().getNumberOfCompletedCheckpoints(),
        stats.getSummaryStats().getEndToEndDurationStats().getMaximum());
  }

  @Override
  public Result run(String session, List<String> commands) {
    return sessions
        .computeIfAbsent(session, unused -> new FlinkCommands(base, requireNonNull(embedded)))
        .run(commands);
  }

  @Override
  public void endSession(String session) {
    Optional.ofNullable(sessions.remove(session)).ifPresent(Session::close);
  }

  @Override
  public void cancel(String scriptId) {
    cancelled.add(scriptId);
    Optional.ofNullable(jobs.get(scriptId)).ifPresent(JobClient::cancel);
  }

  @Override
  public String digest() {
    return Digest.latest();
  }

  @Override
  public long liveHeap() {
    return Probes.liveHeap();
  }

  private TableEnvironment tables(Script script) {
    return TableEnvironment.create(settings(config(script)));
  }

  private Configuration config(Script script) {
    Configuration config = new Configuration(base);
    script.config().forEach(config::setString);
    return config;
  }

  private static EnvironmentSettings settings(Configuration config) {
    return EnvironmentSettings.newInstance().withConfiguration(config).build();
  }

  private TableResult submit(TableEnvironment tables, Script script) {
    tables.createTemporarySystemFunction("class_source", ClassSource.class);
    if (!script.catalog().isEmpty()) {
      tables.executeSql(
          script.catalog().entrySet().stream()
              .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
              .collect(
                  Collectors.joining(
                      ", ", "CREATE CATALOG mc WITH ('type' = 'maxcompute', ", ")")));
      tables.useCatalog("mc");
    }
    script.setup().forEach(tables::executeSql);
    TableResult result = tables.executeSql(script.job());
    result.getJobClient().ifPresent(job -> jobs.put(script.id(), job));
    if (cancelled.contains(script.id())) {
      cancel(script.id());
    }
    return result;
  }

  private void await(Script script, TableResult result) {
    JobClient job = result.getJobClient().orElseThrow();
    if (embedded != null) {
      // The REST client polls ever less often, and would notice the end up to 2 s late.
      embedded.requestJobResult(job.getJobID()).join();
    }
    job.getJobExecutionResult().join();
    jobs.remove(script.id());
  }
}
