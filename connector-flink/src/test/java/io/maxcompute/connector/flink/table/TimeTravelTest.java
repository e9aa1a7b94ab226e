package io.maxcompute.connector.flink.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.flink.FlinkTest;
import java.time.Duration;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TimeTravelTest extends FlinkTest {
  /** Between the two writes, in the session's zone. */
  private String between;

  @BeforeEach
  void changeOneRowAndDropAPartition() {
    emulator.sql(
        "CREATE TABLE k (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.sql("INSERT INTO k PARTITION (ds) VALUES (1, 'old', 'a'), (2, 'old', 'b')");
    between =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss")
            .withZone(ZoneId.of("Asia/Shanghai"))
            .format(emulator.clock().now().plusSeconds(60));
    emulator.clock().advance(Duration.ofHours(1));
    emulator.sql(
        "INSERT INTO k PARTITION (ds='a') VALUES (1, 'new'); ALTER TABLE k DROP PARTITION (ds='b')");
  }

  @Test
  void theClauseReadsInTheLocalZoneAndFindsAPartitionThatIsGone() {
    emulator.sql("CREATE TABLE u LIKE t");
    TableEnvironment tables = inShanghai();

    run(
        tables,
        """
        EXECUTE STATEMENT SET BEGIN
        INSERT INTO t SELECT id, v FROM k FOR SYSTEM_TIME AS OF TIMESTAMP '%s';
        INSERT INTO u SELECT id, v FROM k;
        END"""
            .formatted(between));

    assertThat(emulator.rows("t")).containsExactlyInAnyOrder(row(1L, "old"), row(2L, "old"));
    assertThat(emulator.rows("u")).containsExactly(row(1L, "new"));
  }

  @Test
  void hintsGiveEachMentionItsOwnVersionAndSendItsFilter() {
    assertThat(
            query(
                inShanghai(),
                """
        SELECT * FROM k UNION ALL
        SELECT * FROM k /*+ OPTIONS('versionAsOf' = '3') */ WHERE ds = 'b' UNION ALL
        SELECT * FROM k /*+ OPTIONS('timestampAsOf' = '%s') */ WHERE id = 1"""
                    .formatted(between)))
        .containsExactlyInAnyOrder("1, new, a", "2, old, b", "1, old, a");
    assertThat(emulator.sqlRuns())
        .anyMatch(run -> run.sql().matches("(?s).*VERSION AS OF 3 .*`ds` = 'b'.*"));
  }

  @Test
  void theClauseIsRefusedWhereFlinkWouldMergeTheScans() {
    TableEnvironment tables = inShanghai();
    String old = "SELECT * FROM k FOR SYSTEM_TIME AS OF TIMESTAMP '" + between + "'";
    run(tables, "CREATE TEMPORARY VIEW earlier AS " + old);

    assertThat(failure(() -> run(tables, "SELECT * FROM k EXCEPT " + old)))
        .contains("at another time");
    assertThat(failure(() -> run(tables, "SELECT * FROM earlier EXCEPT SELECT * FROM k")))
        .contains("at another time");
    assertThat(failure(() -> tables.sqlQuery(old))).contains("in sqlQuery", "'timestampAsOf'");
    assertThat(tables.explainSql(old)).contains("version=");
  }

  private TableEnvironment inShanghai() {
    TableEnvironment tables = sql();
    tables.getConfig().setLocalTimeZone(ZoneId.of("Asia/Shanghai"));
    return tables;
  }
}
