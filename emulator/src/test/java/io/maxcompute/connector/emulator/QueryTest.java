package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.account.AliyunAccount;
import com.aliyun.odps.task.SQLTask;
import com.aliyun.odps.tunnel.InstanceTunnel;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SELECT, views and the instance tunnel. */
class QueryTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @BeforeEach
  void createTables() {
    emulator.sql("CREATE TABLE p (id BIGINT, `select` STRING) PARTITIONED BY (ds STRING)");
    emulator.insert("p", "ds=a", List.of(row(1, "it's"), row(2, null)));
    emulator.insert("p", "ds=b", List.of(row(3, "x")));
    emulator.addPartitions("p", List.of("ds=c"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT id FROM p WHERE ds = max_pt('demo.p')                      | [[3]]
          SELECT `id` FROM `demo`.`p` WHERE `select` = 'it\\'s'             | [[1]]
          SELECT id FROM p WHERE (ds = "a" OR ds = 'b') ORDER BY id DESC LIMIT 2 | [[3], [2]]
          SELECT `select` FROM p x ORDER BY x.`select`                      | [[null], [it's], [x]]
          SELECT 1 AS one FROM p                                            | [[1], [1], [1]]
          SELECT count(*) FROM p                                            | [[3]]
          SELECT ds, sum(id) FROM p GROUP BY ds ORDER BY 2 DESC, ds DESC    | [[b, 3], [a, 3]]
          SELECT p.id, q.id FROM p, demo.p q WHERE p.id = q.id + 2          | [[3, 1]]
          WITH w AS (SELECT * FROM p) SELECT w.id FROM w JOIN p ON w.id = p.id * 3 | [[3]]
          SELECT id FROM p WHERE id IN (SELECT max(id) FROM p)              | [[3]]
          SELECT id FROM p WHERE id = 1 UNION ALL SELECT 9L                 | [[1], [9]]
          SELECT b FROM VALUES (1, 'x'), (2, 'y') v(a, b) WHERE a > 1       | [[y]]
          SELECT CAST(1.9 AS BIGINT), CAST('-12' AS INT), 7 / 2, 1.50BD     | [[1, -12, 3.5, 1.50]]
          SELECT concat('a', NULL), concat('a', 1), nvl(NULL, 2), NULL      | [[null, a1, 2, null]]
          SELECT array(1, NULL), map('k', 2)['k'], named_struct('a', 'z')   | [[[1, null], 2, [z]]]
          SELECT DATE '2024-02-29', DATETIME '1900-01-01 00:00:00'          | [[2024-02-29, 1900-01-01T00:00:00Z]]
          SELECT TIMESTAMP_NTZ '2024-01-01 00:00:00.000000001'              | [[2024-01-01T00:00:00.000000001]]
          """)
  void answersQueriesInTheServicesDialect(String query, String expected) {
    assertThat(emulator.sql(query)).hasToString(expected);
  }

  @Test
  void everyTypeSurvivesAComputedQuery() {
    emulator.sql("CREATE TABLE t " + WireFormatTest.COLUMNS);
    emulator.insert("t", List.of(WireFormatTest.FULL, WireFormatTest.NULLS));

    emulator.sql("CREATE TABLE copy AS SELECT * FROM (SELECT * FROM t) x");

    assertThat(emulator.columns("copy")).isEqualTo(emulator.columns("t"));
    assertThat(emulator.rows("copy")).usingRecursiveComparison().isEqualTo(emulator.rows("t"));
  }

  @Test
  void deepNestingSurvivesAComputedQuery() {
    emulator.sql(
        "CREATE TABLE t (a ARRAY<STRUCT<s:STRUCT<x:DOUBLE>,m:MAP<INT,ARRAY<DATE>>>>, st STRUCT<n:STRUCT<v:ARRAY<STRING>>>)");
    Object element = row(row(Double.NaN), Map.of(1, row(LocalDate.of(1500, 1, 1), null)));
    emulator.insert(
        "t",
        List.of(
            row(row(element, null, row(null, null)), row(row(row("a, b", "NULL")))),
            row(List.of(), row((Object) null))));

    assertThat(emulator.sql("SELECT * FROM (SELECT * FROM t) x")).isEqualTo(emulator.rows("t"));
  }

  @Test
  void aFilteredProjectionOfAViewKeepsValuesThatDuckDbCannotHold() {
    List<Object> odd = row("nan", new byte[] {-1}, Instant.parse("9999-12-31T23:59:59.999999999Z"));
    emulator.sql("CREATE TABLE t (d DECIMAL, s STRING, ts TIMESTAMP) PARTITIONED BY (n BIGINT)");
    emulator.insert("t", "n=2", List.of(row(1, "a", null)));
    emulator.insert("t", "n=10", List.of(odd));
    emulator.sql("CREATE VIEW v AS SELECT * FROM t");

    assertThat(
            emulator.sql(
                "SELECT d, s, ts, CAST('1' AS INT) AS one FROM v WHERE (n = CAST('10' AS INT)) LIMIT 5"))
        .usingRecursiveComparison()
        .isEqualTo(List.of(row(odd.get(0), odd.get(1), odd.get(2), 1)));
  }

  @Test
  void insertsValuesAndComputedRows() {
    emulator.sql("CREATE TABLE t (id BIGINT, d DECIMAL(5,2), v VARCHAR(5))");

    emulator.sql(
        "INSERT INTO t VALUES (1, 1.5, 'a'), (2, NULL, NULL); INSERT INTO t (id) SELECT max(id) + 1 FROM t");

    assertThat(emulator.rows("t"))
        .containsExactly(
            row(1L, new BigDecimal("1.50"), "a"), row(2L, null, null), row(3L, null, null));
  }

  @Test
  void aFullScanNeedsItsSettingEvenThroughAView() throws Exception {
    sdk.sql("CREATE VIEW v (n) AS SELECT id FROM p;");

    assertThat(sdk.odps.tables().get("v").getViewText()).isEqualTo("SELECT id FROM p");
    assertThatThrownBy(() -> sdk.sql("SELECT n FROM v;")).hasMessageContaining("full scan");
    assertThat(
            SQLTask.getResult(
                sdk.sql("SELECT n FROM v;", Map.of("odps.sql.allow.fullscan", "true"))))
        .map(record -> record.get("n"))
        .containsExactly("1", "2", "3");
  }

  @Test
  void aQueryCannotReadFiles(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("private.csv"), "a\n1\n");

    assertThatThrownBy(() -> emulator.sql("SELECT * FROM read_csv('" + file + "') x"))
        .isInstanceOf(ServiceError.class);
  }

  @Test
  void theInstanceTunnelCapsRowsOnlyWhenAskedAndHonoursProtection() throws Exception {
    emulator.sql("CREATE TABLE big (id BIGINT)");
    emulator.generate("big", "", 12_000, List::of);
    String id = sdk.sql("SELECT id + 1, id AS n FROM big;").getId();
    InstanceTunnel tunnel = new InstanceTunnel(sdk.odps);

    InstanceTunnel.DownloadSession whole = tunnel.createDownloadSession("demo", id, false);

    assertThat(whole.getSchema().getColumns())
        .map(column -> column.getName())
        .containsExactly("_c0", "n");
    assertThat(Sdk.drain(whole.openRecordReader(11_999, 5))).containsExactly(row(12_000L, 11_999L));
    emulator.accounts().add("other", "secret");
    InstanceTunnel stranger =
        new InstanceTunnel(new Sdk(emulator, new AliyunAccount("other", "secret")).odps);
    assertThatThrownBy(() -> stranger.createDownloadSession("demo", id, false))
        .hasMessageContaining("owner");
    emulator.protect("demo");
    assertThatThrownBy(() -> tunnel.createDownloadSession("demo", id, false))
        .hasMessageContaining("NoPermission");
    assertThat(tunnel.createDownloadSession("demo", id, true).getRecordCount()).isEqualTo(10_000);
    String drop = sdk.sql("DROP TABLE big;").getId();
    assertThatThrownBy(() -> tunnel.createDownloadSession("demo", drop))
        .hasMessageContaining("InstanceTypeNotSupported");
  }

  @Test
  void aTimeBeyondDuckDbPassesAQueryThatNeedsNotItsValue() {
    emulator.sql("CREATE TABLE old_times (id BIGINT, `select` TIMESTAMP)");
    Instant beyondDuckDb = Instant.parse("1500-06-01T12:00:00Z");
    emulator.insert("old_times", List.of(List.of(1L, beyondDuckDb)));

    assertThat(emulator.sql("SELECT * FROM old_times WHERE id = 1"))
        .containsExactly(List.of(1L, beyondDuckDb));
    assertThat(emulator.sql("SELECT id FROM old_times WHERE `select` IS NOT NULL"))
        .containsExactly(List.of(1L));
  }
}
