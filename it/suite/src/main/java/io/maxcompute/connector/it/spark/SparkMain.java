package io.maxcompute.connector.it.spark;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.it.driver.Probes;
import io.maxcompute.connector.it.driver.Result;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.Session;
import io.maxcompute.connector.it.driver.SparkDriver;
import io.maxcompute.connector.it.remote.Server;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** A Spark application that runs the harness's scripts. */
public final class SparkMain implements SparkDriver {
  private final SparkSession root =
      SparkSession.builder()
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.datetime.java8API.enabled", "true")
          .getOrCreate();
  private final Map<String, StreamingQuery> streams = new ConcurrentHashMap<>();
  private final Map<String, Session> sessions = new ConcurrentHashMap<>();

  public static void main(String[] args) throws IOException {
    Server.serve(SparkDriver.class, new SparkMain());
  }

  @Override
  public void execute(Script script) {
    frame(script);
  }

  @Override
  public List<List<@Nullable Object>> query(Script script) {
    return frame(script).collectAsList().stream().map(SparkRows::fields).toList();
  }

  @Override
  public void save(Script query, String format, String mode, Map<String, String> options) {
    frame(query).write().format(format).mode(mode).options(options).save();
  }

  @Override
  public int plan(Script query) {
    return frame(query).javaRDD().getNumPartitions();
  }

  @Override
  public void stream(Script settings, Map<String, String> source, Map<String, String> sink) {
    Dataset<Row> rows = session(settings).readStream().format("maxcompute").options(source).load();
    String tasks = settings.config().get(STREAM_TASKS);
    if (tasks != null) {
      rows = rows.repartition(Integer.parseInt(tasks));
    }
    try {
      DataStreamWriter<Row> writer =
          rows.writeStream().format("maxcompute").trigger(Trigger.AvailableNow());
      // Its return type changed in Spark 4, and this class runs on both lines.
      DataStreamWriter.class.getMethod("options", Map.class).invoke(writer, sink);
      StreamingQuery query;
      // A cancellation that comes while the query starts waits for it.
      synchronized (streams) {
        query = writer.start();
        streams.put(settings.id(), query);
      }
      query.awaitTermination();
    } catch (TimeoutException | StreamingQueryException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    } finally {
      streams.remove(settings.id());
    }
  }

  @Override
  public Result run(String session, List<String> commands) {
    return sessions
        .computeIfAbsent(session, unused -> new SparkCommands(root.newSession()))
        .run(commands);
  }

  @Override
  public void endSession(String session) {
    Optional.ofNullable(sessions.remove(session)).ifPresent(Session::close);
  }

  @Override
  public void cancel(String scriptId) {
    root.sparkContext().cancelJobGroup(scriptId);
    StreamingQuery query;
    synchronized (streams) {
      query = streams.get(scriptId);
    }
    try {
      if (query != null) {
        query.stop();
      }
    } catch (TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public int executors() {
    // The driver is listed too.
    return root.sparkContext().statusTracker().getExecutorInfos().length - 1;
  }

  @Override
  public long liveHeap() {
    return Probes.liveHeap();
  }

  private Dataset<Row> frame(Script script) {
    SparkSession session = session(script);
    script.setup().forEach(session::sql);
    return session.sql(script.job());
  }

  private SparkSession session(Script script) {
    // Spark's default: a cancelled task is flagged, and its thread is not interrupted.
    root.sparkContext().setJobGroup(script.id(), script.id(), false);
    // A new session compiles its generated code anew, which would distort the benchmark.
    if (script.catalog().isEmpty() && script.config().isEmpty()) {
      SparkSession.setActiveSession(root);
      return root;
    }
    SparkSession session = root.newSession();
    SparkSession.setActiveSession(session);
    script.config().forEach((key, value) -> session.conf().set(key, value));
    if (!script.catalog().isEmpty()) {
      session.conf().set("spark.sql.catalog.mc", "io.maxcompute.connector.spark.MaxComputeCatalog");
      script
          .catalog()
          .forEach((key, value) -> session.conf().set("spark.sql.catalog.mc." + key, value));
      session.conf().set("spark.sql.defaultCatalog", "mc");
    }
    session.udf().register("hang_once", (UDF1<Long, Long>) SparkMain::hangOnce, DataTypes.LongType);
    session
        .udf()
        .register("class_source", (UDF1<String, String>) Probes::classSource, DataTypes.StringType);
    return session;
  }

  private static Long hangOnce(Long id) throws InterruptedException {
    TaskContext task = requireNonNull(TaskContext.get());
    while (task.partitionId() == 0 && task.attemptNumber() == 0 && !task.isInterrupted()) {
      Thread.sleep(50);
    }
    return id;
  }
}
