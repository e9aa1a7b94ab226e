package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.Instance;
import com.aliyun.odps.OdpsException;
import com.aliyun.odps.options.CreateInstanceOption;
import com.aliyun.odps.task.SQLTask;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.service.SqlRun;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DDL, INSERT and the life of an instance. */
class StatementTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @BeforeEach
  void createTables() {
    emulator.sql(
        """
        CREATE TABLE p (id BIGINT NOT NULL) PARTITIONED BY (ds STRING, n BIGINT);
        CREATE TABLE staged (id BIGINT, ds STRING, n STRING) LIFECYCLE 2""");
    emulator.insert("p", "ds=a,n=1", List.of(row(1)));
    emulator.insert("p", "ds=b,n=1", List.of(row(2)));
  }

  @Test
  void changesPartitionsColumnsAndNames() throws Exception {
    sdk.sql(
        "ALTER TABLE p ADD IF NOT EXISTS PARTITION (ds='a', n=1) PARTITION (ds='c d', n='-2') PARTITION (ds='e', n=1);");
    sdk.sql("TRUNCATE TABLE p PARTITION (ds='a', n=1), PARTITION (ds='e', n=1);");
    sdk.sql("ALTER TABLE p DROP IF EXISTS PARTITION (ds='e', n=1), PARTITION (ds='z', n=1);");
    sdk.sql("ALTER TABLE p ADD COLUMNS (v STRING COMMENT 'new');");
    sdk.sql("ALTER TABLE p RENAME TO q;");
    sdk.sql("DROP TABLE IF EXISTS staged;");

    assertThat(emulator.tables()).containsExactly("q");
    assertThat(emulator.partitions("q")).containsExactly("ds=a,n=1", "ds=b,n=1", "ds=c d,n=-2");
    assertThat(emulator.rows("q")).containsExactly(row(2L, null, "b", 1L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          CREATE TABLE x (id BIGINT)                      | Parse exception
          CREATE TABLE x (from BIGINT);                   | invalid token 'from'
          CREATE TABLE x (id INT);                        | odps.sql.type.system.odps2
          CREATE TABLE x (id DECIMAL(5,2));               | odps.sql.decimal.odps2
          CREATE TABLE x (id JSON);                       | odps.sql.type.json.enable
          CREATE TABLE x (a BIGINT, A BIGINT);            | column repeated
          CREATE TABLE x (a BIGINT, PRIMARY KEY (a));     | NOT NULL
          CREATE TABLE p (id BIGINT);                     | already exists
          DROP TABLE x;                                   | Table not found
          DROP TABLE p; DROP TABLE staged;                | odps.sql.submit.mode
          TRUNCATE TABLE p;                               | needs PARTITION
          ALTER TABLE p ADD PARTITION (ds='a', n=1);      | already exists
          ALTER TABLE p ADD PARTITION (ds='x/y', n=1);    | invalid partition value
          ALTER TABLE p ADD PARTITION (ds='x');           | every partition column
          INSERT INTO p SELECT id FROM staged;            | PARTITION
          INSERT INTO p PARTITION (ds, n) SELECT id FROM staged; | wrong columns count
          ALTER TABLE p TOUCH;                            | does not implement
          """)
  void failsTheTaskAndChangesNothing(String sql, String message) {
    assertThatThrownBy(() -> sdk.sql(sql, Map.of())).hasMessageContaining(message);
    assertThat(emulator.tables()).containsExactly("p", "staged");
    assertThat(emulator.partitions("p")).hasSize(2);
  }

  @Test
  void overwritesOnlyThePartitionsThatGetRows() throws Exception {
    emulator.insert("staged", List.of(row(3, "b", "1"), row(4, "c", "2"), row(5, "b", "1")));

    sdk.sql(
        "INSERT OVERWRITE TABLE `demo`.`p` PARTITION (`ds`, `n`) SELECT `id`, `ds`, CAST(`n` AS BIGINT) FROM `demo`.`staged`;");

    assertThat(emulator.rows("p"))
        .containsExactly(row(1L, "a", 1L), row(3L, "b", 1L), row(5L, "b", 1L), row(4L, "c", 2L));
  }

  @Test
  void emptiesAStaticPartitionThatGetsNoRows() throws Exception {
    sdk.sql("INSERT OVERWRITE TABLE p PARTITION (ds='a', n=1) SELECT id FROM staged;");

    assertThat(emulator.rows("p")).containsExactly(row(2L, "b", 1L));
  }

  @Test
  void insertsAllRowsOrNone() {
    for (List<Object> bad : List.of(row(null, "b", "1"), row(4, null, "1"), row(4, "东", "1"))) {
      emulator.overwrite("staged", "", List.of(row(3, "new", "1"), bad));

      assertThatThrownBy(
              () -> sdk.sql("INSERT INTO TABLE p PARTITION (ds, n) SELECT * FROM staged;"))
          .isInstanceOf(OdpsException.class);
      assertThat(emulator.partitions("p")).hasSize(2);
      assertThat(emulator.count("p")).isEqualTo(2);
    }
  }

  @Test
  void insertsIntoAtMostTenThousandPartitions() throws Exception {
    String insert = "INSERT INTO TABLE p PARTITION (ds='x', n) SELECT id, n FROM staged;";
    emulator.generate("staged", "", 10_000, i -> row(i, "x", Long.toString(i)));
    sdk.sql(insert);
    emulator.insert("staged", List.of(row(1, "x", "-1")));

    assertThatThrownBy(() -> sdk.sql(insert)).hasMessageContaining("10000 partitions");
    assertThat(emulator.count("p")).isEqualTo(10_002);
  }

  @Test
  void insertKeepsValuesExactAndUpsertsIntoDeltaTables() throws Exception {
    String columns = "k BIGINT NOT NULL, d DECIMAL, s ARRAY<STRING>, ts TIMESTAMP";
    List<Object> odd =
        row(1L, "nan", row(new byte[] {-1}, null), Instant.parse("9999-12-31T23:59:59.999999999Z"));
    emulator.sql("CREATE TABLE src (" + columns + ")");
    emulator.sql(
        "CREATE TABLE delta ("
            + columns
            + ", PRIMARY KEY (k)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("src", List.of(odd));
    emulator.insert("delta", List.of(row(1, 5, null, null)));

    sdk.sql("INSERT INTO TABLE delta SELECT k, d, s, ts FROM src;");

    assertThat(emulator.rows("delta")).usingRecursiveComparison().isEqualTo(List.of(odd));
  }

  @Test
  void lifecyclesFollowTheClock() {
    emulator.sql("ALTER TABLE p SET LIFECYCLE 3");
    emulator.clock().advance(Duration.ofHours(47));
    assertThat(emulator.tables()).contains("staged");
    emulator.insert("p", "ds=a,n=1", List.of(row(9)));

    emulator.clock().advance(Duration.ofHours(26));

    assertThat(emulator.tables()).containsExactly("p");
    assertThat(emulator.partitions("p")).containsExactly("ds=a,n=1");
  }

  @Test
  void deniesCreatingTables() {
    emulator.behaviour().denyCreateTable(true);

    assertThatThrownBy(() -> sdk.sql("CREATE TABLE x (id BIGINT);"))
        .hasMessageContaining("odps:CreateTable");
  }

  @Test
  void aStoppedInstanceHasNoEffect() throws Exception {
    Gate gate = new Gate();
    emulator.faults().on(Operation.SUBMIT_SQL).sql("drop").inject(Fault.hold(gate).whileSqlRuns());
    Instance instance = SQLTask.run(sdk.odps, "DROP TABLE p;");
    gate.awaitArrival();
    assertThat(instance.isTerminated()).isFalse();

    instance.stop();
    gate.releaseAndWait();

    assertThat(instance.isTerminated()).isTrue();
    assertThat(emulator.sqlRuns()).map(SqlRun::status).containsExactly("Cancelled");
    assertThat(emulator.tables()).contains("p");
  }

  @Test
  void findsAnInstanceByItsJobName() throws Exception {
    SQLTask task = new SQLTask();
    task.setName("task");
    task.setQuery("DROP TABLE staged;");
    Instance named =
        sdk.odps
            .instances()
            .create(task, new CreateInstanceOption.Builder().setJobName("job").build());
    Instance other = sdk.sql("DROP TABLE p;");

    String listing = sdk.get("/instances", Map.of("jobname", "job"));

    assertThat(listing).contains(named.getId()).doesNotContain(other.getId());
    assertThat(named.getTaskNames()).containsExactly("task");
  }
}
