package io.maxcompute.connector.flink;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;

/** A Flink cluster inside this JVM. */
public final class Cluster {
  /** The value that leaves a setting to Flink's default. */
  public static final String UNSET = "(unset)";

  private static final class Holder {
    static final Cluster SHARED = new Cluster(20);
  }

  private final MiniCluster flink;
  private final InMemoryReporter metrics = InMemoryReporter.create();
  private int taskManager;

  public Cluster(int slots) {
    this(slots, new Configuration());
  }

  public Cluster(int slots, Configuration more) {
    Configuration config =
        Configuration.fromMap(
            Map.of(
                "rest.bind-port", "0",
                "rest.bind-address", "127.0.0.1",
                "rest.address", "127.0.0.1",
                "taskmanager.memory.managed.size", slots * 32 + "m",
                "taskmanager.memory.network.min", "128m",
                "taskmanager.memory.network.max", "128m",
                "taskmanager.network.sort-shuffle.min-buffers", "16",
                "metrics.fetcher.update-interval", "100ms",
                "pekko.ask.timeout", "2 min"));
    metrics.addToConfiguration(config);
    config.addAll(more);
    flink =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setNumSlotsPerTaskManager(slots)
                .build());
    call(
        () -> {
          flink.start();
          return true;
        });
  }

  /** For every test that leaves the TaskManager alone. It ends with the JVM. */
  public static Cluster shared() {
    return Holder.SHARED;
  }

  /** The metrics of running tasks. */
  public InMemoryReporter metrics() {
    return metrics;
  }

  public MiniCluster flink() {
    return flink;
  }

  /** Settings are keys and values in turn. Jobs do not restart unless they say so. */
  public StreamExecutionEnvironment environment(int parallelism, String... settings) {
    Configuration config = new Configuration();
    config.setString("restart-strategy.type", "none");
    config.setString("restart-strategy.fixed-delay.attempts", "5");
    config.setString("restart-strategy.fixed-delay.delay", "10ms");
    config.setString("execution.checkpointing.unaligned.enabled", "false");
    config.setString("state.backend.changelog.enabled", "false");
    for (int i = 0; i < settings.length; i += 2) {
      if (settings[i + 1].equals(UNSET)) {
        config.removeKey(settings[i]);
      } else {
        config.setString(settings[i], settings[i + 1]);
      }
    }
    return new TestStreamEnvironment(flink, config, parallelism, List.of(), List.of());
  }

  /** Ends the TaskManager with its tasks and their finished outputs, and starts another. */
  public void replaceTaskManager() {
    call(
        () -> {
          flink.terminateTaskManager(taskManager++).get();
          flink.startTaskManager();
          return true;
        });
  }

  public void stop() {
    call(() -> flink.closeAsync().get());
  }

  public static void await(String what, Callable<Boolean> condition) {
    long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
    call(
        () -> {
          while (!condition.call()) {
            if (System.nanoTime() - deadline > 0) {
              throw new TimeoutException("Gave up waiting for " + what);
            }
            Thread.sleep(20);
          }
          return true;
        });
  }

  static <T> T call(Callable<T> action) {
    try {
      return action.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
