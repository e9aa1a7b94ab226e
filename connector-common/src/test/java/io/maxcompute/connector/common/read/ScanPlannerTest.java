package io.maxcompute.connector.common.read;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScanPlannerTest extends OnEmulator {
  @Test
  void splitsOfTwoPartitionsAreDistinctAndTinyOnesShareATask() {
    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 5));
    EMULATOR.insert("p", "ds=b", Jobs.ids(6, 10));
    EMULATOR.addPartitions("p", List.of("ds=empty"));
    MaxCompute service = connect("scan.split-size", "56");
    Relation table = Jobs.relation(service, "p");
    Projection projection = Projection.of(table, List.of("v", "DS", "id"));

    List<ReadSplit> splits = Jobs.plan(service, table, projection);
    assertThat(splits).extracting(ReadSplit::id).hasSize(6).doesNotHaveDuplicates();
    assertThat(Jobs.read(service, projection, splits))
        .isEqualTo(
            LongStream.rangeClosed(1, 10)
                .mapToObj(id -> row("v" + id, id <= 5 ? "a" : "b", id))
                .toList());
    assertThat(new ScanPlanner(connect(), table, projection).pack(splits, 4)).hasSize(1);
  }

  @Test
  void theListingGoesOnPastEmptyPages() {
    EMULATOR.behaviour().partitionPageSize(1).emptyPartitionPages(true);
    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 1));
    EMULATOR.insert("p", "ds=b", Jobs.ids(2, 2));
    assertThat(Jobs.read(connect(), "p")).containsExactly(row(1L, "v1", "a"), row(2L, "v2", "b"));
  }

  @Test
  void rowsBeyondTwoBillionAreCountedWithoutADownloadAndCanBeRead() {
    long rows = 5_000_000_000L;
    EMULATOR.generate("t", "", rows, id -> row(id, "v" + id));
    MaxCompute service = connect();
    Relation table = Jobs.relation(service, "t");
    long counted = 0;
    Batch batch = new Batch(List.of());
    try (ScanReader reader = new ScanReader(service, List.of())) {
      for (ReadSplit split : Jobs.plan(service, table, Projection.of(table, List.of()))) {
        for (reader.open(split); reader.next(batch); ) {
          counted += batch.rowCount();
        }
      }
    }
    assertThat(counted).isEqualTo(rows);
    assertThat(EMULATOR.requests(Operation.READ)).isEmpty();

    List<ReadSplit> splits = Jobs.plan(service, table, Projection.all(table));
    ReadSplit last = splits.get(splits.size() - 1);
    assertThat(
            Jobs.read(
                service,
                Projection.all(table),
                List.of(last.after(last.rowCount().orElseThrow() - 2))))
        .isEqualTo(Jobs.ids(rows - 2, rows - 1));
  }

  @Test
  void aLimitOpensFewSessionsAndPlanningAgainOpensNone() {
    IntStream.range(10, 30).forEach(day -> EMULATOR.insert("p", "ds=" + day, Jobs.ids(1, 5)));
    MaxCompute service = connect();
    Relation table = Jobs.relation(service, "p");
    ScanPlanner planner = new ScanPlanner(service, table, Projection.all(table));
    List<PartitionSpec> all = table.partitions(service, PartitionSpec.NONE);
    assertThat(planner.plan(all, 7, 1))
        .extracting(split -> split.rowCount().orElseThrow())
        .containsExactly(5L, 2L);
    planner.plan(all, 7, 1);
    assertThat(
            ScanEstimate.of(service, table, Projection.all(table), all.subList(0, 2))
                .orElseThrow()
                .rows())
        .isEqualTo(10);
    assertThat(EMULATOR.requests(Operation.CREATE_DOWNLOAD)).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ds=a | 1 2",
        "hh=9 | 1 3",
        "max_pt() | 3 4",
        "ds=a,hh=MAX_PT() | 2",
        "ds=max_pt(),hh=max_pt() | 4"
      })
  void thePartitionOptionSelectsByValuesAndByNewestWithRows(String option, String ids) {
    EMULATOR.insert("pp", "ds=a,hh=9", Jobs.ids(1, 1));
    EMULATOR.insert("pp", "ds=a,hh=10", Jobs.ids(2, 2));
    EMULATOR.insert("pp", "ds=b,hh=9", Jobs.ids(3, 3));
    EMULATOR.insert("pp", "ds=b,hh=11", Jobs.ids(4, 4));
    EMULATOR.addPartitions("pp", List.of("ds=c,hh=1"));
    assertThat(Jobs.read(connect("partition", option), "pp"))
        .extracting(values -> values.get(0).toString())
        .containsExactlyInAnyOrder(ids.split(" "));
  }

  @Test
  void anOptionThatMatchesNothingIsAnErrorAndAFilterIsNot() {
    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 1));
    assertThatThrownBy(() -> Jobs.read(connect("partition", "ds=b"), "p"))
        .hasMessageContaining("no partition matches ds=b");
    assertThatThrownBy(() -> Jobs.read(connect("partition", "dt=a"), "p"))
        .hasMessageContaining("Did you mean 'ds'?");
    assertThatThrownBy(() -> Jobs.read(connect("partition", "ds=a"), "t"))
        .hasMessageContaining("not partitioned");
    Relation table = Jobs.relation(connect(), "p");
    for (String value : List.of("b", "a',x='b", "")) {
      assertThat(table.partitions(connect(), PartitionSpec.NONE.with("ds", value))).isEmpty();
    }
  }

  @Test
  void aTableThatChangedSincePlanningIsRefused() {
    Relation table = Jobs.relation(connect(), "t");
    EMULATOR.sql("DROP TABLE t; CREATE TABLE t (id DOUBLE, v STRING)");
    assertThatThrownBy(() -> Jobs.read(connect(), table))
        .hasMessageContainingAll("id BIGINT", "id DOUBLE");
  }

  @Test
  void aDeltaTableIsReadThroughSqlWithItsColumnsAndPartitions() {
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (hh INT) TBLPROPERTIES ('transactional'='true')");
    EMULATOR.insert("d", "hh=1", Jobs.ids(1, 1));
    EMULATOR.insert("d", "hh=2", Jobs.ids(2, 2));
    MaxCompute service = connect("partition", "hh=2");
    Relation table = Jobs.relation(service, "d");
    Projection projection = Projection.of(table, List.of("hh", "id"));
    assertThat(Jobs.read(service, projection, Jobs.plan(service, table, projection)))
        .containsExactly(row(2, 2L));
    assertThat(EMULATOR.requests(Operation.SUBMIT_SQL))
        .singleElement()
        .extracting(Request::sql)
        .asString()
        .doesNotContain("`v`");
  }

  @Test
  void aResultIsNotCappedAndUnderDataProtectionNotRead() {
    EMULATOR.insert("t", Jobs.ids(1, 10_001));
    MaxCompute service = connect("query", "SELECT id, v FROM t -- all of it");
    assertThat(Jobs.read(service, Relation.resolve(service))).hasSize(10_001);
    EMULATOR.protect("demo");
    assertThatThrownBy(() -> Relation.resolve(service)).hasMessageContaining("data protection");
  }
}
