package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.spark.runtime.ScalaCollections;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class WriteTest extends SparkFixture {
  @Test
  void appendsThroughOneSessionWithABlockForEachLargeOutputAndOneForTheRest() {
    insert("t", "", 1, 3);
    append(range(4, 7, 2).union(bulky(range(8, 9, 2)))).save("t");

    assertThat(storedIds("t")).isEqualTo(sequence(1, 9));
    assertThat(emulator.requests(Operation.CREATE_UPLOAD, Operation.COMMIT_UPLOAD)).hasSize(2);
    assertThat(emulator.requests(Operation.WRITE_BLOCK))
        .extracting(Request::blockId)
        .containsExactlyInAnyOrder(0L, 8L, 12L);
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @Test
  void overwritingTwiceKeepsOneCopy() {
    overwrite(range(1, 3, 2)).save("t");
    overwrite(range(1, 3, 2)).save("t");

    assertThat(storedIds("t")).isEqualTo(sequence(1, 3));
  }

  @Test
  void overwritesATableFromItself() {
    insert("t", "", 1, 3);
    overwrite(reader().load("t").where("id > 1")).save("t");

    assertThat(storedIds("t")).containsExactly(2L, 3L);
  }

  @Test
  void anOverwriteWithoutRowsEmptiesItsTarget() {
    insert("t", "", 1, 3);
    insert("p", "ds=a", 1, 1);
    insert("p", "ds=b", 2, 2);
    spark.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");

    overwrite(range(1, 3, 2).where("false")).save("t");
    overwrite(range(1, 3, 2).where("id > 3")).option("partition", "ds=a").save("p");

    assertThat(stored("t")).isEmpty();
    assertThat(stored("p")).containsExactly("2,v2,b");
  }

  @Test
  void writesOnlyTheNamedPartitionAndCreatesIt() {
    insert("p", "ds=a", 1, 1);
    append(range(2, 2, 1)).option("partition", "ds=b").save("p");
    overwrite(values("DS, V, id", "('b', 'x', 3)")).option("partition", "ds=b").save("p");

    assertThat(stored("p")).containsExactly("1,v1,a", "3,x,b");
  }

  @Test
  void refusesARowOfAnotherPartition() {
    assertFailure(
            () ->
                append(values("id, v, ds", "(1, 'x', 'a'), (2, 'y', 'b')"))
                    .option("partition", "ds=a")
                    .save("p"))
        .contains("ds='b'", "partition ds=a of demo.p");
    assertThat(stored("p")).isEmpty();
  }

  @Test
  void refusesColumnsThatDoNotMatchBeforeOpeningASession() {
    assertFailure(() -> append(values("id", "(1)")).save("t"))
        .contains("demo.t", "lacks the columns [v]");
    assertFailure(() -> append(range(1, 1, 1)).save("p")).contains("lacks the partition column ds");
    assertFailure(() -> append(values("idd, v", "(1, 'a')")).save("t"))
        .contains("no column idd", "Did you mean 'id'?");
    assertFailure(() -> append(values("id, v", "('1', 'a')")).save("t"))
        .contains("STRING to column id (BIGINT)");
    assertThat(emulator.requests(Operation.CREATE_UPLOAD, Operation.SUBMIT_SQL)).isEmpty();
  }

  @Test
  void aSlowProducerOutlastsTheIdleLimit() {
    emulator.limits().idleLimit(Duration.ofSeconds(1));
    Dataset<Row> rows = range(1, 2, 1);
    Dataset<Row> slow =
        rows.filter(
            (FilterFunction<Row>)
                values -> {
                  assertThat(TaskContext.get().attemptNumber()).isZero();
                  Thread.sleep(values.getLong(0) == 2 ? 1500 : 0);
                  return true;
                });

    append(slow).save("t");

    assertThat(storedIds("t")).containsExactly(1L, 2L);
  }

  @Test
  void explainChangesNothing() {
    assertThat(
            sql("EXPLAIN INSERT OVERWRITE mc.demo.p PARTITION (ds = 'a') SELECT * FROM mc.demo.t")
                .get(0))
        .contains("MaxCompute OVERWRITE demo.p partition ds=a");
    assertThat(emulator.requests()).allMatch(request -> request.method().equals("GET"));
  }

  @Test
  void reportsItsWorkOnTheStage() throws Exception {
    Map<String, Object> shown = new ConcurrentHashMap<>();
    var listener =
        new org.apache.spark.scheduler.SparkListener() {
          @Override
          public void onStageCompleted(
              org.apache.spark.scheduler.SparkListenerStageCompleted stage) {
            ScalaCollections.toJava(stage.stageInfo().accumulables().values().toSeq())
                .forEach(each -> shown.put(each.name().get(), each.value().get()));
          }
        };
    spark.sparkContext().addSparkListener(listener);
    append(range(1, 76, 2).union(bulky(range(77, 77, 1)))).save("t");
    await(
        "the stage is reported",
        () -> Long.valueOf(77).equals(shown.get("MaxCompute rows transferred")));
    spark.sparkContext().removeSparkListener(listener);

    await(
        "its bytes are reported",
        () -> shown.get("MaxCompute bytes on the wire") instanceof Long bytes && bytes > 77);
  }
}
