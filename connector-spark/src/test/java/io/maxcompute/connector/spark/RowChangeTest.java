package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.service.SqlRun;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** UPDATE, DELETE and MERGE. */
class RowChangeTest extends SparkFixture {
  /** Spark would cut it to microseconds. */
  private static final Instant FINE = Instant.parse("2026-01-01T00:00:00.123456789Z");

  @BeforeEach
  void createTables() {
    emulator.sql(
        """
        CREATE TABLE d (id BIGINT NOT NULL, v STRING, at TIMESTAMP, note STRING NOT NULL, PRIMARY KEY (id))
          PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true');
        CREATE TABLE x (id BIGINT, v STRING) TBLPROPERTIES ('transactional'='true')""");
    emulator.insert("d", "ds=a", List.of(row(1, "a", FINE, "n1"), row(2, "b", FINE, "n2")));
    emulator.insert("d", "ds=b", List.of(row(1, "c", FINE, "n3")));
    spark.sql("USE mc.demo");
  }

  private static List<String> changed() {
    return stored("d").stream().map(row -> row.replace(FINE.toString(), "fine")).toList();
  }

  private static List<String> statements(String prefix) {
    return emulator.sqlRuns().stream()
        .map(SqlRun::sql)
        .filter(sql -> sql.startsWith(prefix))
        .toList();
  }

  @Test
  void anUpdateMovesRowsAndNeitherReadsNorAltersTheirOtherColumns() {
    spark.sql("UPDATE d SET id = id + 1, ds = IF(v = 'b', 'c', ds) WHERE ds = 'a'");

    assertThat(changed())
        .containsExactlyInAnyOrder("2,a,fine,n1,a", "3,b,fine,n2,c", "1,c,fine,n3,b");
    assertThat(statements("SELECT `"))
        .singleElement()
        .asString()
        .doesNotContain("`at`", "`note`", "'b'");
  }

  @Test
  void aMergeRunsAllItsClausesAsOneStatement() {
    spark.sql(
        """
        MERGE INTO d USING (VALUES (1, 'a', 'new'), (2, 'a', NULL), (5, 'z', 'five') AS rows(id, ds, v)) s
        ON d.id = s.id AND d.ds = s.ds
        WHEN MATCHED AND s.v IS NULL THEN DELETE
        WHEN MATCHED THEN UPDATE SET v = s.v
        WHEN NOT MATCHED THEN INSERT (id, v, at, note, ds) VALUES (s.id, s.v, NULL, 'n', s.ds)
        WHEN NOT MATCHED BY SOURCE THEN UPDATE SET v = d.note""");

    assertThat(changed())
        .containsExactlyInAnyOrder("1,new,fine,n1,a", "1,n3,fine,n3,b", "5,five,null,n,z");
    assertThat(statements("SELECT `")).singleElement().asString().doesNotContain("`at`");
    assertThat(statements("MERGE")).hasSize(1);
  }

  @Test
  void aMergeThatOnlyInsertsReplacesNoRow() {
    assertFailure(
            () ->
                spark.sql(
                    """
                    MERGE INTO d USING (SELECT 'new' AS v) s ON d.v = s.v
                    WHEN NOT MATCHED THEN INSERT (id, v, at, note, ds) VALUES (2, s.v, NULL, 'n', 'a')"""))
        .contains("two rows would have the key id=2, ds=a", "Nothing was published");
    assertThat(changed()).contains("2,b,fine,n2,a");
  }

  @Test
  void aDeleteByPartitionKeysReadsNoRowOfAnyTable() {
    insert("p", "ds=a1", 1, 2);
    insert("p", "ds=b1", 3, 3);

    spark.sql("DELETE FROM p WHERE upper(ds) LIKE 'A%'");
    spark.sql("DELETE FROM d WHERE ds = 'b'");

    assertThat(storedIds("p")).containsExactly(3L);
    assertThat(storedIds("d")).containsExactly(1L, 2L);
    assertThat(emulator.requests(Operation.READ)).isEmpty();
    spark.sql("DELETE FROM d WHERE v = 'a'");
    assertThat(changed()).containsExactly("2,b,fine,n2,a");
  }

  @Test
  void aTableWithoutAKeyIsChangedInMaxCompute() {
    insert("x", "", 1, 3);

    assertThat(sql("EXPLAIN DELETE FROM x WHERE id = 1").get(0)).contains("WHERE `id` = 1");
    spark.sql("UPDATE x SET id = id - 10, v = 'new' WHERE id > 2 OR v IS NULL");
    spark.sql("DELETE FROM x WHERE v IN ('v1', 'other')");

    assertThat(stored("x")).containsExactly("2,v2", "-7,new");
  }

  @Test
  void whatCannotBeDoneIsRefusedWithAWayOut() {
    assertFailure(() -> spark.sql("DELETE FROM p WHERE id = 1")).contains("INSERT OVERWRITE");
    assertFailure(() -> spark.sql("UPDATE t SET v = 'a'")).contains("not transactional");
    assertFailure(() -> spark.sql("UPDATE x SET v = upper(v)")).contains("MaxCompute's own SQL");
    assertFailure(() -> spark.sql("DELETE FROM x WHERE id = 1 AND v LIKE 'a_b'"))
        .contains("MaxCompute's own SQL");
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      DELETE FROM c t WHERE v = 'a' AND k = 'x' AND length(s.f) = 2 AND EXISTS (SELECT 1 FROM c o WHERE o.v > t.v) | 2,b,b
      UPDATE c SET w = string(length(v)), v = 'new  ' WHERE v IN ('a', 'z') AND k = 'x' | 1,new,3 2,b,b
      MERGE INTO c USING (SELECT 'a  ' AS v) n ON c.v = n.v WHEN MATCHED THEN DELETE | 2,b,b
      MERGE INTO c t USING (VALUES ('a  '), ('z') AS r(v)) n ON t.v = n.v WHEN NOT MATCHED THEN INSERT (id, v, w, s, k) VALUES (3, n.v, 'i', NULL, 'yyy') | 1,a,a 2,b,b 3,z,i
      """)
  void aCharMeansWhatItMeansInAQuery(String statement, String expected) {
    emulator.sql(
        """
        CREATE TABLE c (id BIGINT NOT NULL, v CHAR(3), w VARCHAR(3), s STRUCT<f: CHAR(2)>, PRIMARY KEY (id))
          PARTITIONED BY (k CHAR(3)) TBLPROPERTIES ('transactional'='true')""");
    emulator.insert("c", "k=x", List.of(row(1, "a", "a", row("f")), row(2, "b", "b", null)));
    spark.sql(statement);
    assertThat(
            emulator.rows("c").stream()
                .map(row -> row.get(0) + "," + row.get(1).toString().strip() + "," + row.get(2))
                .sorted()
                .collect(Collectors.joining(" ")))
        .isEqualTo(expected);
  }
}
