package io.maxcompute.connector.common.contract;

import static io.maxcompute.connector.emulator.Emulator.row;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Pushdown;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.StorageReads;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.route.WriteMode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Questions about the Storage API. None of them falls back to another transport. */
final class StorageProbes {
  private final Sandbox sandbox;
  private final MaxCompute storage;
  private final TableId plain;
  private final TableId delta;

  StorageProbes(Sandbox sandbox, String quota) {
    this.sandbox = sandbox;
    storage = sandbox.connect("storage.quota", quota, "scan.mode", "storage");
    plain = sandbox.table(Probes.PLAIN);
    delta = sandbox.table(Probes.DELTA);
    Jobs.write(sandbox.connect(), plain.toString(), WriteMode.APPEND, List.of(Jobs.ids(1, 30_000)));
    Jobs.upsert(sandbox.connect(), delta.toString(), Jobs.ids(1, 50));
  }

  /** A read succeeds only if each stream has its end marker. */
  boolean streamsEndWithTheirMarker() {
    return read(plain, Filter.ALL).equals(Jobs.ids(1, 30_000));
  }

  boolean everyTypeEqualsTunnels() {
    TableId table =
        sandbox.table(
            "(a TINYINT, b SMALLINT, c INT, d FLOAT, e DOUBLE, f BOOLEAN, g DECIMAL(38,18), h CHAR(3), i DATE, j DATETIME, k TIMESTAMP, l TIMESTAMP_NTZ, m MAP<STRING,ARRAY<INT>>, n STRUCT<x:STRING>) PARTITIONED BY (ds STRING)");
    List<Object> values =
        row(
            (byte) -1,
            (short) 2,
            3,
            4f,
            5d,
            true,
            new BigDecimal("-6.000000000000000001"),
            "東",
            LocalDate.of(1, 1, 1),
            Instant.parse("1900-01-01T00:00:00.001Z"),
            Instant.parse("9999-12-31T00:00:00.000001Z"),
            LocalDateTime.of(1, 1, 1, 0, 0),
            Map.of("k", row(1, null)),
            row("x"),
            "a b");
    List<Object> nulls = new ArrayList<>(Collections.nCopies(values.size() - 1, null));
    nulls.add("c");
    Jobs.write(
        sandbox.connect(), table.toString(), WriteMode.APPEND, List.of(List.of(values, nulls)));
    return sandbox.holdsExactly(table, read(table, Filter.ALL));
  }

  boolean microsecondsAreRoundedDown() {
    TableId table = sandbox.table("(at TIMESTAMP)");
    Jobs.write(
        sandbox.connect(),
        table.toString(),
        WriteMode.APPEND,
        List.of(List.of(row(Instant.ofEpochSecond(-1, 1999)))));
    return read(table, Filter.ALL).equals(List.of(row(Instant.ofEpochSecond(-1, 1000))));
  }

  boolean aDeltaTableEqualsItsSelect() {
    sandbox.run(delta, "UPDATE %s SET v = 'changed' WHERE id = 2");
    sandbox.run(delta, "DELETE FROM %s WHERE id = 3");
    List<List<Object>> filtered = read(delta, new Filter.In("id", Set.of(2L, 3L)));
    return sandbox.holdsExactly(delta, read(delta, Filter.ALL))
        && filtered.contains(row(2L, "changed"))
        && !filtered.contains(row(2L, "v2"))
        && !filtered.contains(row(3L, "v3"));
  }

  boolean safeFiltersLoseNoRow() {
    TableId table = sandbox.table("(id BIGINT, price DECIMAL(38,2), dt DATE, v STRING, w STRING)");
    BigDecimal price = new BigDecimal("12345678901234567890.01");
    LocalDate day = LocalDate.of(2026, 1, 1);
    Jobs.write(
        sandbox.connect(),
        table.toString(),
        WriteMode.APPEND,
        List.of(List.of(row(-1L, price, day, "it's é", null))));
    return read(
                table,
                new Filter.And(
                    List.of(
                        new Filter.Not(new Filter.In("id", Set.of(1L, 2L))),
                        new Filter.Comparison(
                            "price", Filter.Operator.LESS, price.add(new BigDecimal("0.01"))),
                        new Filter.Comparison("dt", Filter.Operator.EQUAL, day),
                        new Filter.Comparison("v", Filter.Operator.GREATER, "it's a"),
                        new Filter.IsNull("w"))))
            .size()
        == 1;
  }

  boolean aSessionKeepsItsRowsAcrossAnOverwriteOrFails() {
    TableId table = sandbox.table(Probes.PLAIN);
    Jobs.write(sandbox.connect(), table.toString(), WriteMode.APPEND, List.of(Jobs.ids(1, 3)));
    Supplier<List<List<Object>>> rows = plan(table, Filter.ALL);
    Jobs.write(sandbox.connect(), table.toString(), WriteMode.OVERWRITE, List.of(Jobs.ids(7, 9)));
    try {
      return rows.get().equals(Jobs.ids(1, 3));
    } catch (MaxComputeException e) {
      return true;
    }
  }

  boolean aFilterSkipsRows() {
    return read(plain, new Filter.Comparison("id", Filter.Operator.EQUAL, 5L)).size() < 30_000;
  }

  boolean aSplitKeepsItsOrder() {
    Supplier<List<List<Object>>> rows = plan(delta, Filter.ALL);
    return rows.get().equals(rows.get());
  }

  boolean aDeltaTableIsSplit(boolean byRows) {
    return opens(storage, delta, byRows);
  }

  boolean opensAView() {
    return opens(storage, sandbox.view(plain), true);
  }

  boolean opensAJsonColumn() {
    return opens(storage, sandbox.table("(doc JSON)"), true);
  }

  boolean takesAnUnknownQuota() {
    return opens(sandbox.connect("storage.quota", "connector_contract_no_such_quota"), plain, true);
  }

  private static boolean opens(MaxCompute service, TableId id, boolean byRows) {
    TableInfo table = service.tables().describe(id);
    return service
            .storage()
            .open(
                new StorageReads.Scan(
                    table, table.columns(), List.of(PartitionSpec.NONE), "", byRows),
                PartitionSpec.NONE)
            .count()
        >= 0;
  }

  private List<List<Object>> read(TableId table, Filter filter) {
    return plan(table, filter).get();
  }

  private Supplier<List<List<Object>>> plan(TableId table, Filter filter) {
    Relation relation = Jobs.relation(storage, table.toString());
    Projection all = Projection.all(relation);
    List<ReadSplit> splits =
        new ScanPlanner(storage, relation, all, ScanKind.BATCH, new Pushdown(filter, true))
            .plan(relation.partitions(storage, PartitionSpec.NONE), ScanPlanner.NO_LIMIT, 1);
    return () -> Jobs.read(storage, all, splits);
  }
}
