package io.maxcompute.connector.spark.write;

import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What a stream's progress reports say about its sink's last micro-batch. It belongs to the table,
 * since Spark asks that, and makes everything else anew for each micro-batch.
 */
public final class SinkProgress {
  private final Map<String, String> figures = new ConcurrentHashMap<>();

  public Map<String, String> metrics() {
    return new TreeMap<>(figures);
  }

  void committed(long sessions, long spooledBytes) {
    put("sessions", sessions);
    put("spooledBytes", spooledBytes);
  }

  void spent(int blocks, Duration waitedForBudget) {
    put("blocks", blocks);
    put("pacedMillis", waitedForBudget.toMillis());
  }

  void leftUnmarked(int partitions) {
    put("unmarkedPartitions", partitions);
  }

  private void put(String name, long value) {
    figures.put(name, Long.toString(value));
  }
}
