package io.maxcompute.connector.common.write;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.WriteMode;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transactional tables without a primary key. */
class TransactionalTableTest extends OnEmulator {
  @BeforeEach
  void createTable() {
    EMULATOR.sql(
        "CREATE TABLE x (id BIGINT, v STRING) PARTITIONED BY (ds STRING, hh INT) TBLPROPERTIES ('transactional'='true')");
    EMULATOR.insert("x", "ds=a,hh=1", Jobs.ids(1, 2));
    EMULATOR.insert("x", "ds=b,hh=2", Jobs.ids(3, 3));
  }

  @ParameterizedTest
  @CsvSource({"arrow, false", "record, false", "auto, true"})
  void itIsDownloadedAndReadThroughSqlOnlyOnARefusal(String format, boolean refused) {
    EMULATOR.behaviour().refuseTransactionalDownloads(refused);
    MaxCompute service = connect("tunnel.format", format);
    Relation table = Jobs.relation(service, "x");
    Projection keys = Projection.of(table, List.of("hh"));

    assertThat(Jobs.read(service, table))
        .containsExactlyInAnyOrder(
            row(1L, "v1", "a", 1), row(2L, "v2", "a", 1), row(3L, "v3", "b", 2));
    assertThat(Jobs.read(service, keys, Jobs.plan(service, table, keys)))
        .containsExactlyInAnyOrder(row(1), row(1), row(2));
    assertThat(EMULATOR.sqlRuns()).hasSize(refused ? 2 : 0);
  }

  @Test
  void everyBatchOfALongDownloadHasItsKeys() {
    EMULATOR.generate("x", "ds=c,hh=3", 100_000, id -> row(id, "v" + id));

    assertThat(Jobs.read(connect("partition", "ds=c"), "x"))
        .hasSize(100_000)
        .allMatch(values -> values.subList(2, 4).equals(row("c", 3)));
  }

  @Test
  void anOverwriteLeavesNoOldRow() {
    nextSecond();
    Jobs.write(
        connect("partition", "ds=a,hh=1"), "x", WriteMode.OVERWRITE, List.of(Jobs.ids(9, 9)));

    assertThat(ids("x")).isEqualTo("3 9");
    assertThatThrownBy(
            () -> Jobs.write(connect("sink.mode", "direct"), "x", WriteMode.OVERWRITE, List.of()))
        .hasMessageContaining("Leave 'sink.mode' at auto");
  }
}
