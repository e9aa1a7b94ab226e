package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs larger than the service's rates allow at once. Each refusal moves the emulator's clock. */
class RateLimitTest extends SparkFixture {
  @BeforeEach
  void letThrottlingMoveTheClock() {
    emulator.limits().throttlingMovesClock(true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void backfillsAndReadsAYearOfPartitions(String route) {
    Dataset<Row> year =
        range(0, 364, 2).selectExpr("*", "date_add(DATE'2025-01-01', int(id)) AS ds");
    try (CapturedLog log = new CapturedLog()) {
      overwrite(year).option("sink.mode", route).save("p");

      assertThat(emulator.partitions("p")).hasSize(365);
      assertThat(ids(reader().load("p").where("ds = string(date_add(DATE'2025-01-01', int(id)))")))
          .isEqualTo(sequence(0, 364));
      assertThat(log.text()).contains("Throttled, so waiting");
    }
  }

  @Test
  void writesFromTwoThousandTasks() {
    org.junit.jupiter.api.Assumptions.assumeFalse(isSpark4(), "one line of Spark is enough");
    try (CapturedLog log = new CapturedLog()) {
      append(range(1, 2000, 2000)).save("t");

      assertThat(storedIds("t")).isEqualTo(sequence(1, 2000));
      assertThat(log.text()).contains("has 2000 tasks", "Throttled, so waiting");
    }
  }
}
