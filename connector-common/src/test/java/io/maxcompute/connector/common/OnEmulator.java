package io.maxcompute.connector.common;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/**
 * One emulator for all tests, reset before each to the empty tables {@code t}, {@code p} and {@code
 * pp}.
 */
@Timeout(180)
public abstract class OnEmulator {
  protected static final Emulator EMULATOR = Emulator.start();

  @BeforeEach
  void resetEmulator() {
    EMULATOR.reset();
    EMULATOR.sql(
        """
        CREATE TABLE t (id BIGINT, v STRING);
        CREATE TABLE p (id BIGINT, v STRING) PARTITIONED BY (ds STRING);
        CREATE TABLE pp (id BIGINT, v STRING) PARTITIONED BY (ds STRING, hh INT);
        """);
  }

  /** The emulator's options, with further keys and values. */
  protected static Settings settings(String... pairs) {
    Map<String, String> options = EMULATOR.options();
    for (int i = 0; i < pairs.length; i += 2) {
      options.put(pairs[i], pairs[i + 1]);
    }
    return Settings.builder().add(options).environment(Map.of()).build();
  }

  protected static MaxCompute connect(String... pairs) {
    return MaxCompute.connect(settings(pairs));
  }

  /** The first column of the table's rows, sorted, as in {@code "1 2 3"}. */
  protected static String ids(String table) {
    return EMULATOR.rows(table).stream()
        .map(values -> values.get(0).toString())
        .sorted()
        .collect(Collectors.joining(" "));
  }

  /** Makes the next change show as a later one, which the connector would otherwise wait for. */
  protected static void nextSecond() {
    EMULATOR.clock().advance(Duration.ofSeconds(1));
  }

  protected static Rule on(Operation... operations) {
    return EMULATOR.faults().on(operations);
  }

  protected static void eventually(String what, BooleanSupplier condition)
      throws InterruptedException {
    long deadline = System.nanoTime() + Duration.ofSeconds(60).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - deadline).as(what).isNegative();
      Thread.sleep(10);
    }
  }

  protected static void awaitNothingLeftBehind() throws InterruptedException {
    eventually("sockets close", () -> EMULATOR.openConnections() == 0);
    eventually(
        "threads end",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(
                    thread -> thread.getName().matches("maxcompute-(watchdog|download|call)")));
  }
}
