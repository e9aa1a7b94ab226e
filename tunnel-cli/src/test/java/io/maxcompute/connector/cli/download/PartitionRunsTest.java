package io.maxcompute.connector.cli.download;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.emulator.Emulator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PartitionRunsTest {
  /** The runs in a result whose row {@code id} has the key {@code id / length % 2}. */
  private static Optional<Map<PartitionSpec, List<ReadSplit>>> runs(Emulator emulator, int length) {
    MaxCompute service = MaxCompute.connect(Settings.of(emulator.options()));
    Relation result =
        Relation.of(
            service,
            service
                .sql()
                .query(
                    "SELECT id, CAST(FLOOR(id / %d) %% 2 AS BIGINT) AS hh FROM t ORDER BY id"
                        .formatted(length)));
    Projection all = Projection.all(result);
    List<ReadSplit> splits =
        new ScanPlanner(service, result, all).plan(List.of(), ScanPlanner.NO_LIMIT, 1);
    TableInfo table = service.tables().describe(TableId.parse("p", service.settings()));
    return PartitionRuns.find(service, table, all.download(), splits, 2);
  }

  @Test
  void partitionsThatTakeTurnsGetSeveralRangesUpToABound() {
    try (Emulator emulator = Emulator.start()) {
      emulator.sql(
          "CREATE TABLE t (id BIGINT); CREATE TABLE p (id BIGINT) PARTITIONED BY (hh BIGINT)");
      emulator.generate("t", "", 250, Emulator::row);
      Map<PartitionSpec, List<ReadSplit>> runs = runs(emulator, 100).orElseThrow();
      assertThat(runs.get(PartitionSpec.parse("hh=0")))
          .map(run -> ((RowRange) run).start() + "-" + ((RowRange) run).end())
          .containsExactly("0-100", "200-250");
      assertThat(runs.get(PartitionSpec.parse("hh=1"))).hasSize(1);
      assertThat(runs(emulator, 1)).isEmpty();
    }
  }
}
