package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Observation;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A save to a table that is missing, or that lacks columns. */
class SaveTest extends StreamFixture {
  @ParameterizedTest
  @ValueSource(strings = {"append", "overwrite", "errorifexists", "ignore"})
  void createsAMissingTable(String mode) {
    append(values("day, id", "(DATE'2026-01-02', 1L)"))
        .mode(mode)
        .partitionBy("day")
        .option("sink.mode", "direct")
        .save("made");

    assertThat(emulator.columns("made")).containsExactly("id bigint", "day string");
    assertThat(stored("made")).containsExactly("1,2026-01-02");
    assertThat(emulator.tables()).containsExactly("made", "p", "t");
  }

  @Test
  void theOptionPartitionMakesKeysAndNoColumnIsNotNull() {
    append(values("id", "(1L)")).option("partition", "ds=a").option("Table", "made").save();
    append(values("id", "(CAST(NULL AS BIGINT))")).option("partition", "ds=b").save("made");

    assertThat(stored("made")).containsExactly("1,a", "null,b");
  }

  @Test
  void errorIfExistsAndIgnoreLeaveATableAlone() {
    append(range(1, 1, 1)).mode("ignore").save("t");

    assertThatThrownBy(() -> append(range(1, 1, 1)).mode("default").save("t"))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining("ALREADY_EXISTS");
    assertThat(emulator.requests(Operation.CREATE_UPLOAD, Operation.SUBMIT_SQL)).isEmpty();
  }

  @Test
  void aFailedWriteLeavesNoTable() {
    emulator.faults().on(Operation.COMMIT_UPLOAD).inject(Fault.error(403, "NoPermission"));

    assertFailure(() -> append(range(1, 1, 1)).save("made")).contains("NoPermission");
    assertFailure(() -> append(range(1, 1, 1)).partitionBy("ds").save("made"))
        .contains("partitionBy names ds");
    assertThat(emulator.tables()).containsExactly("p", "t");
  }

  @Test
  void aTableThatAnotherJobCreatesMeanwhileIsKept() {
    emulator
        .faults()
        .on(Operation.COMMIT_UPLOAD)
        .inject(Fault.run(() -> emulator.sql("CREATE TABLE made (other BIGINT)")));

    assertFailure(() -> append(range(1, 1, 1)).save("made"))
        .contains("another job", "Nothing was published");
    assertThat(emulator.columns("made")).containsExactly("other bigint");
    assertThat(emulator.tables()).containsExactly("made", "p", "t");
  }

  @Test
  void anObservationSeesTheRowsOfASave() throws Exception {
    Observation seen = new Observation("seen");

    append(range(1, 3, 1).observe(seen, functions.expr("count(*) AS n"))).save("t");

    assertThat(seen.getAsJava()).containsEntry("n", 3L);
  }

  @Test
  void mergeSchemaAddsColumnsOnlyForAWriteThatIsOtherwiseRight() {
    emulator.insert("p", "ds=a", List.of(row(1, "x")));
    Dataset<Row> wider = values("n, id, v, ds", "(7, 2L, 'y', 'a')");

    assertFailure(() -> append(wider).option("partition", "ds=a").save("p"))
        .contains("no column n");
    assertFailure(
            () ->
                append(wider.drop("v"))
                    .option("mergeSchema", true)
                    .option("partition", "ds=a")
                    .save("p"))
        .contains("[v]");
    assertThat(emulator.sqlRuns()).isEmpty();

    append(wider).option("mergeSchema", true).option("partition", "ds=a").save("p");
    assertThat(stored("p")).containsExactly("1,x,null,a", "2,y,7,a");
  }

  @Test
  void mergeSchemaWorksInAStream() throws Exception {
    insert("p", "ds=a", 1, 1);
    emulator.addPartitions("p", List.of("ds=a.done"));

    spark
        .readStream()
        .format("maxcompute")
        .options(emulator.options())
        .load("p")
        .writeStream()
        .format("maxcompute")
        .options(emulator.options())
        .option("table", "t")
        .option("mergeSchema", true)
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();

    assertThat(stored("t")).containsExactly("1,v1,a");
  }
}
