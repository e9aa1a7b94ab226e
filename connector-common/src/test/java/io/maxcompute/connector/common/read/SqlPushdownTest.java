package io.maxcompute.connector.common.read;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.emulator.fault.Operation;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlPushdownTest extends OnEmulator {
  private final MaxCompute service = connect();

  private Relation delta() {
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, price DECIMAL(38,2), day DATE, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    LocalDate day = LocalDate.of(2026, 1, 1);
    BigDecimal price = new BigDecimal("12345678901234567890.01");
    EMULATOR.insert(
        "d",
        "ds=a",
        List.of(
            row(1, "it's", price, day),
            row(2, "it's", price.add(new BigDecimal("0.01")), day),
            row(3, null, price, day),
            row(4, "it's", price, day.plusDays(1))));
    EMULATOR.insert("d", "ds=b", List.of(row(5, "it's", price, day)));
    return Jobs.relation(service, "d");
  }

  @Test
  void theSelectIsWhatThePlanShowsAndReturnsOnlyMatchingRows() {
    Relation table = delta();
    Projection all = Projection.all(table);
    Filter filter =
        new Filter.And(
            List.of(
                new Filter.Comparison("v", Filter.Operator.EQUAL, "it's"),
                new Filter.Comparison(
                    "price", Filter.Operator.EQUAL, new BigDecimal("12345678901234567890.01")),
                new Filter.Comparison("day", Filter.Operator.LESS, LocalDate.of(2026, 1, 2))));
    ScanPlanner planner =
        new ScanPlanner(service, table, all, ScanKind.BATCH, new Pushdown(filter, false));
    List<PartitionSpec> first = List.of(PartitionSpec.parse("ds=a"));

    String plan = planner.explainInFull(first, ScanPlanner.NO_LIMIT);
    assertThat(EMULATOR.sqlRuns()).isEmpty();

    assertThat(Jobs.read(service, all, planner.plan(first, ScanPlanner.NO_LIMIT, 1)))
        .extracting(values -> values.get(0))
        .containsExactly(1L);
    assertThat(EMULATOR.requests(Operation.SUBMIT_SQL))
        .singleElement()
        .satisfies(sent -> assertThat(sent.sql()).contains(plan.split("Sends: ", 2)[1]));
  }

  @Test
  void rowsAreCountedByTheService() {
    Relation table = delta();
    Projection none = Projection.of(table, List.of());

    List<ReadSplit> splits = Jobs.plan(service, table, none);

    assertThat(Jobs.read(service, none, splits)).hasSize(5);
    assertThat(EMULATOR.requests(Operation.SUBMIT_SQL))
        .singleElement()
        .satisfies(sent -> assertThat(sent.sql()).startsWith("SELECT count(*)"));
    assertThat(EMULATOR.requests(Operation.READ))
        .singleElement()
        .satisfies(read -> assertThat(read.params()).containsEntry("rowrange", "(0,1)"));
  }
}
