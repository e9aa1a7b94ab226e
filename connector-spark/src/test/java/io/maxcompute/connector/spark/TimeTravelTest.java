package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TimeTravelTest extends SparkFixture {
  /** Between the two writes, in the session's zone. */
  private String between;

  @BeforeEach
  void changeOneRowAndDropAPartition() {
    emulator.sql(
        "CREATE TABLE k (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.sql("INSERT INTO k PARTITION (ds) VALUES (1, 'old', 'a'), (2, 'old', 'b')");
    between =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss")
            .withZone(ZoneId.of("Asia/Shanghai"))
            .format(emulator.clock().now().plusSeconds(60));
    emulator.clock().advance(Duration.ofHours(1));
    emulator.sql(
        "INSERT INTO k PARTITION (ds='a') VALUES (1, 'new'); ALTER TABLE k DROP PARTITION (ds='b')");
    spark.conf().set("spark.sql.session.timeZone", "Asia/Shanghai");
    spark.conf().set("spark.maxcompute.sql.odps.sql.timezone", "America/Los_Angeles");
  }

  @Test
  void eachMentionReadsItsOwnVersionEvenOfACachedTable() {
    spark.sql("CACHE LAZY TABLE mc.demo.k");
    try {
      assertThat(
              sql(
                  """
          SELECT 'now', * FROM mc.demo.k UNION ALL
          SELECT 'third', * FROM mc.demo.k VERSION AS OF 3 UNION ALL
          SELECT 'then', * FROM mc.demo.k TIMESTAMP AS OF '%s'"""
                      .formatted(between)))
          .containsExactlyInAnyOrder(
              "now,1,new,a", "third,1,new,a", "third,2,old,b", "then,1,old,a", "then,2,old,b");
    } finally {
      spark.catalog().clearCache();
    }
  }

  @Test
  void dataFramesTakeOptionsAndSendTheirFilters() {
    assertThat(lines(reader().option("timestampAsOf", between).load("k").where("ds = 'b'")))
        .containsExactly("2,old,b");
    assertThat(emulator.sqlRuns().get(0).sql()).contains("`ds` = 'b'");
    assertThat(spark.read().option("versionAsOf", 2).table("mc.demo.k").count()).isEqualTo(2);
  }

  @Test
  void anOldVersionTakesNoWriteAndNoStream() {
    reader().option("versionAsOf", 2).load("k").createOrReplaceTempView("old");

    assertFailure(() -> spark.sql("INSERT INTO old VALUES (3, 'x', 'a')")).contains("old version");
    assertFailure(
            () ->
                spark
                    .readStream()
                    .option("versionAsOf", 2)
                    .format("maxcompute")
                    .options(emulator.options())
                    .load("k")
                    .writeStream()
                    .format("noop")
                    .trigger(Trigger.AvailableNow())
                    .start()
                    .awaitTermination())
        .contains("versionAsOf");
  }

  @Test
  void aTableFromAQueryKeepsItsFirstRowsAsVersion2() {
    spark.sql(
        "CREATE TABLE mc.demo.c TBLPROPERTIES ('primary-key' = 'id') AS SELECT * FROM mc.demo.k");
    spark.sql("TRUNCATE TABLE mc.demo.c");

    assertThat(sql("SELECT * FROM mc.demo.c VERSION AS OF 2")).containsExactly("1,new,a");
  }
}
