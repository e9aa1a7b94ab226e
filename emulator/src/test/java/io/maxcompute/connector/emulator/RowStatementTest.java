package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** UPDATE, DELETE and MERGE. */
class RowStatementTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  @BeforeEach
  void createTables() {
    emulator.sql(
        """
        CREATE TABLE plain (id BIGINT, v STRING);
        CREATE TABLE s (id BIGINT, v STRING);
        CREATE TABLE x (id BIGINT, v STRING) TBLPROPERTIES ('transactional'='true');
        CREATE TABLE d (id BIGINT NOT NULL, v STRING NOT NULL, PRIMARY KEY (id))
          PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')""");
    emulator.insert("s", List.of(row(1, "new"), row(2, null), row(7, "seven")));
    emulator.insert("x", List.of(row(1, "a"), row(1, "a"), row(2, null), row(3, "c")));
    emulator.insert("d", "ds=a", List.of(row(1, "a"), row(2, "b"), row(3, "c")));
  }

  @Test
  void updateAndDeleteChangeTheRowsThatMeetTheirCondition() {
    emulator.sql("UPDATE x SET id = id + 10, v = concat(v, id) WHERE v <> 'c'");
    emulator.sql("DELETE FROM x WHERE id IN (SELECT id FROM s)");
    emulator.sql("UPDATE x SET (id, v) = (4, NULL) WHERE x.id = 3");

    assertThat(emulator.rows("x")).containsExactly(row(11L, "a1"), row(11L, "a1"), row(4L, null));
  }

  @Test
  void aMergeTakesTheFirstClauseThatFitsAndCreatesPartitions() throws Exception {
    new Sdk(emulator)
        .sql(
            """
            MERGE INTO d AS t USING s AS s ON t.id = s.id AND t.ds = 'a'
            WHEN MATCHED AND s.v IS NULL THEN DELETE
            WHEN MATCHED THEN UPDATE SET t.v = CASE WHEN t.id > 0 THEN s.v END
            WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v, 'b');""",
            Map.of());

    assertThat(emulator.rows("d"))
        .containsExactly(row(1L, "new", "a"), row(3L, "c", "a"), row(7L, "seven", "b"));
  }

  @Test
  void aMergeCopiesValuesThatDuckDbCannotHold() {
    emulator.sql(
        """
        CREATE TABLE times (id BIGINT, at TIMESTAMP);
        CREATE TABLE copies (id BIGINT, at TIMESTAMP) TBLPROPERTIES ('transactional'='true')""");
    Instant far = Instant.parse("9999-12-31T23:59:59.123456789Z");
    emulator.insert("times", List.of(row(1, far)));

    emulator.sql(
        """
        MERGE INTO copies AS t USING (
          SELECT a.id, b.at FROM s a JOIN times b ON a.id = b.id UNION ALL SELECT 5, NULL AS at FROM times GROUP BY id
        ) AS s ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.at)""");

    assertThat(emulator.rows("copies")).containsExactlyInAnyOrder(row(1L, far), row(5L, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          DELETE FROM plain WHERE id = 1                                                   | non-transactional
          UPDATE d SET id = 9 WHERE ds = 'a'                                               | cannot be updated
          UPDATE d SET ds = 'b' WHERE ds = 'a'                                             | cannot be updated
          UPDATE d SET v = IF(id = 3, NULL, 'z') WHERE ds = 'a'                            | NULL is not allowed
          DELETE FROM d WHERE id = 1                                                       | full scan
          MERGE INTO d AS t USING x AS s ON t.id = s.id AND ds = 'a' WHEN MATCHED THEN DELETE | several rows
          """)
  void aRefusedStatementChangesNothing(String statement, String reason) {
    assertThatThrownBy(() -> new Sdk(emulator).sql(statement + ";", Map.of()))
        .hasMessageContaining(reason);
    assertThat(emulator.rows("d"))
        .containsExactly(row(1L, "a", "a"), row(2L, "b", "a"), row(3L, "c", "a"));
  }
}
