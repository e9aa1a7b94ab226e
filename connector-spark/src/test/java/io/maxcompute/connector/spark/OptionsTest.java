package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An option takes effect or is refused, and a secret among them is shown nowhere. */
class OptionsTest extends StreamFixture {
  private static final String CANARY = "canary-4f1d";

  @Test
  void anOptionThatWouldDoNothingIsRefusedUnlessItIsADefault() throws Exception {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    addFinishedPartition("a", 1, 1);
    assertFailure(() -> drain(sink(source().load("p"), "d").option("sink.done-marker", true)))
        .contains("'sink.done-marker' needs 'sink.partition-commit.delay'");
    assertFailure(
            () ->
                drain(
                    sink(source().load("p"), "d")
                        .option("sink.done-marker", true)
                        .option("sink.partition-commit.delay", "1 d")))
        .contains("needs a watermark");
    assertFailure(() -> append(reader().load("p")).option("sink.mode", "staged").save("d"))
        .contains("sink.mode=staged does not apply");
    assertFailure(() -> reader().option("scan.start-partition", "ds=b").load("p").count())
        .contains("'scan.start-partition' does not apply");
    assertThat(stored("d")).isEmpty();

    spark.conf().set("spark.maxcompute.sink.done-marker", true);
    spark.conf().set("spark.maxcompute.sink.mode", "staged");
    drain(sink(source().load("p"), "d"));
    assertThat(emulator.partitions("d")).containsExactly("ds=a");
  }

  @Test
  void aViewHoldsOptionsForBothItsReadsAndItsWrites() {
    emulator.options().forEach((key, value) -> spark.conf().set("spark.maxcompute." + key, value));
    spark.sql(
        "CREATE TEMPORARY VIEW w USING maxcompute OPTIONS (table 't', scan.streams '1', sink.mode 'staged')");
    spark.sql("INSERT INTO w VALUES (1, 'a')");
    range(2, 2, 1).write().insertInto("w");
    assertThat(ids(spark.table("w"))).containsExactly(1L, 2L);
    assertThat(emulator.sqlRuns()).filteredOn(run -> run.sql().startsWith("INSERT")).hasSize(2);
  }

  @Test
  void aSecretIsInNoLogPlanOrDescription() throws Exception {
    emulator.accounts().addTemporary("watched", CANARY + "-secret", CANARY + "-token");
    Map<String, String> options = emulator.options();
    options.putAll(
        Map.of(
            "access-key-id",
            "watched",
            "access-key-secret",
            CANARY + "-secret",
            "security-token",
            CANARY + "-token"));
    addCatalog("watched", options);
    addFinishedPartition("a", 1, 1);
    List<String> shown = new ArrayList<>();
    try (CapturedLog log =
        new CapturedLog("io.maxcompute.connector", "org.apache.spark.sql.execution")) {
      reader().options(options).load("p").createOrReplaceTempView("w");
      append(range(2, 2, 1)).options(options).save("t");
      drain(sink(source().options(options).load("p").drop("ds"), "t").options(options));
      for (String table : List.of("w", "watched.demo.p")) {
        shown.addAll(sql("EXPLAIN EXTENDED INSERT INTO %1$s SELECT * FROM %1$s".formatted(table)));
        shown.addAll(sql("EXPLAIN FORMATTED SELECT * FROM " + table));
        shown.addAll(sql("DESCRIBE EXTENDED " + table));
      }
      shown.addAll(sql("SHOW CREATE TABLE watched.demo.p"));
      shown.addAll(sql("SET"));
      shown.add(
          messages(catchThrowable(() -> reader().option("odps.access.key", CANARY).load("t"))));
      shown.addAll(log.text().lines().toList());
    }
    assertThat(shown)
        .anyMatch(text -> text.contains("Here it is 'access-key-secret'"))
        .anyMatch(text -> text.contains("is committing"))
        .noneMatch(text -> text.contains(CANARY));
  }
}
