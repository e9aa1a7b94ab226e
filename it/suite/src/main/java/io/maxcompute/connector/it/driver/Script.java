package io.maxcompute.connector.it.driver;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * SQL statements for one session of an engine. The last one is the job.
 *
 * @param catalog if not empty, the options of a MaxCompute catalog that becomes the current one
 * @param config the engine's own settings
 */
public record Script(
    String id, Map<String, String> catalog, Map<String, String> config, List<String> statements)
    implements Serializable {

  public static Script of(Map<String, String> catalog, String... statements) {
    return new Script(
        UUID.randomUUID().toString(), Map.copyOf(catalog), Map.of(), List.of(statements));
  }

  public Script with(String key, String value) {
    Map<String, String> more = new HashMap<>(config);
    more.put(key, value);
    return new Script(id, catalog, more, statements);
  }

  /** Lets a Flink job restart this many times, each after this delay. */
  public Script withRestarts(String attempts, String delay) {
    return with("restart-strategy.type", "fixed-delay")
        .with("restart-strategy.fixed-delay.attempts", attempts)
        .with("restart-strategy.fixed-delay.delay", delay);
  }

  public List<String> setup() {
    return statements.subList(0, statements.size() - 1);
  }

  public String job() {
    return statements.get(statements.size() - 1);
  }
}
