package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.Column;
import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.TableSchema;
import com.aliyun.odps.data.ArrayRecord;
import com.aliyun.odps.expression.TruncTime;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import com.aliyun.odps.type.TypeInfoFactory;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables whose partition is derived from a time column. */
class AutoPartitionTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @ParameterizedTest
  @ValueSource(strings = {"year", "month", "day", "hour"})
  void sqlDerivesThePartitionsThatTheSdkComputes(String unit) throws Exception {
    Column key = new Column("ds", TypeInfoFactory.STRING);
    key.setGenerateExpression(new TruncTime("at", unit));
    TableSchema wanted = new TableSchema();
    wanted.addColumn(new Column("at", TypeInfoFactory.TIMESTAMP));
    wanted.addPartitionColumn(key);
    sdk.odps
        .tables()
        .newTableCreator("demo", "t", wanted)
        .withHints(new HashMap<>(Sdk.ALL_TYPES))
        .create();
    emulator.sql("CREATE TABLE source (at TIMESTAMP)");
    emulator.insert(
        "source",
        List.of(
            row(Instant.parse("2025-12-31T23:59:59.999Z")),
            row(Instant.parse("1960-01-01T00:00:00Z")),
            row(Instant.parse("0001-02-03T04:05:06Z")),
            row(Instant.parse("9999-12-31T23:00:00Z")),
            row((Object) null)));

    sdk.sql("INSERT INTO t SELECT * FROM source;", Map.of("odps.sql.timezone", "Asia/Shanghai"));

    TableSchema schema = sdk.odps.tables().get("t").getSchema();
    assertThat(emulator.rows("t"))
        .hasSize(5)
        .allSatisfy(
            row -> {
              ArrayRecord record = new ArrayRecord(schema);
              record.set(0, row.get(0));
              assertThat(row.get(1)).isEqualTo(schema.generatePartitionSpec(record).get("ds"));
            });
  }

  @Test
  void anOverwriteReplacesOnlyThePartitionsThatItDerives() throws Exception {
    sdk.sql(
        "CREATE TABLE t (id BIGINT, d DATE) AUTO PARTITIONED BY (trunc_time(d, 'month')) LIFECYCLE 1;");
    sdk.sql("INSERT INTO t VALUES (1, DATE'2026-01-05'), (2, DATE'2026-02-05');");
    sdk.sql("INSERT OVERWRITE TABLE t VALUES (3, DATE'2026-02-06');");

    assertThat(emulator.sql("SELECT id, _pt_col_0_ FROM t"))
        .containsExactly(row(1L, "2026-01"), row(3L, "2026-02"));
    assertThatThrownBy(() -> sdk.sql("INSERT INTO t PARTITION (_pt_col_0_='x') VALUES (4, NULL);"))
        .hasMessageContaining("a PARTITION clause");
  }

  @Test
  void tunnelDerivesNothing() throws Exception {
    emulator.sql(
        "CREATE TABLE t (id BIGINT, d DATE) AUTO PARTITIONED BY (trunc_time(d, 'day') AS ds)");
    emulator.addPartitions("t", List.of("ds=2026-01-01"));
    UploadSession upload =
        sdk.tunnel.createUploadSession("demo", "t", new PartitionSpec("ds=2026-01-01"));
    Sdk.writeIds(upload, 0, 1);
    upload.commit();

    assertThat(emulator.rows("t")).containsExactly(row(1L, null, "2026-01-01"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "trunc_time(id, 'day')",
        "trunc_time(d, 'week')",
        "year(d)",
        "trunc_time(d, 'day'), trunc_time(d, 'hour')"
      })
  void refusesOtherExpressions(String expression) {
    assertThatThrownBy(
            () ->
                sdk.sql(
                    "CREATE TABLE t (id BIGINT, d DATE) AUTO PARTITIONED BY (%s);"
                        .formatted(expression)))
        .hasMessageContaining("ODPS-0130071");
  }

  @Test
  void aTestCanSetUpAnExpressionThatNoClientKnows() {
    emulator.sql("CREATE TABLE t (id BIGINT) PARTITIONED BY (shard STRING)");
    emulator.setGenerateExpression("t", "shard", "bucket(id, 8)");

    assertThatThrownBy(() -> sdk.odps.tables().get("t").getSchema())
        .hasMessageContaining("Unknown Expression: bucket");
    assertThatThrownBy(() -> sdk.sql("INSERT INTO t VALUES (1);"))
        .hasMessageContaining("does not implement the expression bucket");
  }

  @Test
  void aMergeDerivesThePartitionOfANewRowAndMovesNone() {
    emulator.sql(
        """
        CREATE TABLE t (id BIGINT, at DATE) AUTO PARTITIONED BY (trunc_time(at, 'year') AS ds) TBLPROPERTIES ('transactional'='true');
        CREATE TABLE s (id BIGINT, at DATE)""");
    emulator.insert("s", List.of(row(1, LocalDate.of(2026, 1, 1))));
    String merge =
        "MERGE INTO t USING s ON t.id = s.id WHEN NOT MATCHED THEN INSERT %s VALUES (s.id, s.at)";

    assertThatThrownBy(() -> emulator.sql(merge.formatted("")))
        .hasMessageContaining("its data columns");
    emulator.sql(merge.formatted("(id, at)"));
    emulator.sql("UPDATE t SET at = DATE'2026-02-02'");
    assertThatThrownBy(() -> emulator.sql("UPDATE t SET at = DATE'2027-02-02'"))
        .hasMessageContaining("outside the partition");

    assertThat(emulator.rows("t")).containsExactly(row(1L, LocalDate.of(2026, 2, 2), "2026"));
  }
}
