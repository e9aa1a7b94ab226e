package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.Instance;
import com.aliyun.odps.Instance.StageProgress;
import com.aliyun.odps.OdpsException;
import com.aliyun.odps.commons.transport.Connection;
import com.aliyun.odps.task.SQLTask;
import com.aliyun.odps.tunnel.InstanceTunnel;
import com.aliyun.odps.tunnel.io.ArrowHttpInputStream;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an instance says of itself and of its statement. */
class ResultsTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @Test
  void aQueryComesInArrowWithItsTimestampsInTwoParts() throws Exception {
    emulator.sql("CREATE TABLE t (id BIGINT, ts TIMESTAMP)");
    emulator.insert(
        "t", List.of(row(1, Instant.parse("9999-12-31T00:00:00.000000005Z")), row(2, null)));
    String instance = sdk.sql("SELECT * FROM t;").getId();
    String download = new InstanceTunnel(sdk.odps).createDownloadSession("demo", instance).getId();
    Connection connection =
        sdk.connect(
            "GET",
            "/instances/" + instance,
            Map.of("data", "", "arrow", "", "downloadid", download, "rowrange", "(0,9)"),
            Map.of());
    assertThat(connection.getResponse().getStatus()).isEqualTo(200);

    // The stream has no schema; a preview has the same.
    try (RootAllocator allocator = new RootAllocator();
        ArrowStreamReader preview = sdk.tunnel.preview("demo", null, "t");
        VectorSchemaRoot root =
            VectorSchemaRoot.create(preview.getVectorSchemaRoot().getSchema(), allocator);
        ReadChannel channel =
            new ReadChannel(new ArrowHttpInputStream(connection.getInputStream(), Sdk.RAW));
        ArrowRecordBatch batch = MessageSerializer.deserializeRecordBatch(channel, allocator)) {
      new VectorLoader(root).load(batch);
      assertThat(root.getVector("id").getObject(1)).isEqualTo(2L);
      assertThat(root.getVector("ts").getObject(0))
          .isEqualTo(Map.of("sec", 253_402_214_400L, "nano", 5));
      assertThat(root.getVector("ts").isNull(1)).isTrue();
    }
  }

  @Test
  void theTextResultSpellsNestedValuesAndKeepsBytes() throws Exception {
    emulator.sql(
        "CREATE TABLE t (m MAP<STRING,ARRAY<BIGINT>>, s STRUCT<d:DECIMAL(5,2),v:STRING>, b BINARY, raw STRING, ts TIMESTAMP)");
    emulator.insert(
        "t",
        List.of(
            row(
                Map.of("k", row(1, null)),
                row(1.5, "x"),
                new byte[] {'a', '=', -6},
                new byte[] {'"', -23},
                Instant.ofEpochMilli(120))));

    String result = api("/instances/" + sdk.sql("SELECT * FROM t;").getId(), "result");

    assertThat(
            Base64.getDecoder().decode(result.replaceAll("(?s).*<Result [^>]*>|</Result>.*", "")))
        .asString(StandardCharsets.ISO_8859_1)
        .endsWith(
            "\n\"{k:[1, NULL]}\",\"{d:1.5, v:x}\",\"a=3D=FA\",\"\"\"é\",1970-01-01 00:00:00.12\n");
  }

  @Test
  void anInstanceHasAnEndAndProgressOnceItIsOver() throws Exception {
    Gate gate = new Gate();
    emulator.faults().on(Operation.SUBMIT_SQL).inject(Fault.hold(gate).whileSqlRuns());
    Instance instance =
        SQLTask.run(
            sdk.odps, "demo", "SELECT 1;", "task", new HashMap<>(Map.of("odps.a", "b")), null);
    String path = "/instances/" + instance.getId();

    assertThat(instance.getTaskProgress("task"))
        .extracting(StageProgress::getStatus)
        .containsExactly(StageProgress.Status.RUNNING);
    assertThat(List.of(api("/instances", "onlyowner"), api(path, "taskstatus")))
        .noneMatch(xml -> xml.contains("EndTime"));
    assertThat(api(path, "taskstatus")).contains("<Status>Waiting</Status>");
    gate.release();
    instance.waitForSuccess(10);

    assertThat(instance.getTaskProgress("task"))
        .extracting(StageProgress::getFinishedPercentage)
        .containsExactly(100);
    assertThat(List.of(api("/instances", "onlyowner"), api(path, "taskstatus")))
        .allMatch(xml -> xml.contains("<EndTime>"));
    assertThat(instance.getTaskSummary("task").getSummaryText()).startsWith("Job run time");
    assertThat(instance.getTasks().get(0).getProperties().get("settings"))
        .contains("\"odps.a\":\"b\"");
  }

  @Test
  void describesATableAndAPartition() throws Exception {
    emulator.sql(
        "CREATE TABLE t (id BIGINT COMMENT 'key') COMMENT 'about' PARTITIONED BY (ds STRING) CLUSTERED BY (id) INTO 4 BUCKETS LIFECYCLE 3");
    emulator.insert("t", "ds=1", Sdk.ids(1, 2));

    assertThat(text("DESC t;"))
        .containsSubsequence(
            "TableComment:",
            "about",
            "Lifecycle:",
            "3",
            "Size: 16",
            "| id              | bigint     |       | key",
            "Partition Columns:",
            "| ds ")
        .doesNotContain("BucketNum");
    assertThat(text("DESCRIBE EXTENDED demo.t;")).containsPattern("BucketNum: +4");
    assertThat(text("DESC t PARTITION (ds='1');")).containsPattern("PartitionSize: +16");
  }

  @Test
  void computesWithTheYear0000AndWithExponents() {
    assertThat(
            emulator.sql(
                "SELECT CAST('0000-01-01 00:00:00' AS DATETIME), CAST('0000-02-29' AS DATE), TIMESTAMP'0000-01-01 00:00:00.5', CAST(DATE'0000-03-01' AS STRING), 15e2BD, trunc_time(DATE'0000-01-01', 'month')"))
        .containsExactly(
            row(
                Instant.parse("0000-01-01T00:00:00Z"),
                LocalDate.of(0, 2, 29),
                Instant.parse("0000-01-01T00:00:00.5Z"),
                "0000-03-01",
                new BigDecimal("1500"),
                "1959-12"));
  }

  @Test
  void takesAFloatLiteralWithAnAlias() {
    assertThat(emulator.sql("SELECT 1.5F AS a, 2 f")).containsExactly(row(1.5f, 2));
  }

  @Test
  void replacesATable() throws Exception {
    emulator.sql("CREATE TABLE t AS SELECT 1L AS id");
    sdk.sql("CREATE OR REPLACE TABLE t (v STRING);");

    assertThat(emulator.columns("t")).containsExactly("v string");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT * FROM t TIMESTAMP AS OF getdate()            | does not implement time travel
          SELECT * FROM demo.t VERSION BETWEEN 1 AND 2         | does not implement incremental
          SELECT id FROM t QUALIFY rank() OVER (ORDER BY id)=1 | does not implement QUALIFY
          SELECT * EXCEPT (id) FROM t                          | does not implement EXCEPT
          SELECT getdate()                                     | does not implement the function getdate
          SELECT id FROM t LATERAL VIEW explode(id) e AS x     | does not implement the syntax
          DELETE FROM t x WHERE x.id = 1                       | does not implement UPDATE, DELETE
          CREATE STREAM s ON TABLE t                           | streams
          CREATE TABLE u (g GEOGRAPHY)                         | GEOGRAPHY
          ALTER TABLE t COMPACT MAJOR                          | one SQL task: [Merge]
          SHOW CREATE TABLE t                                  | in 'SHOW CREATE TABLE'
          SELEC 'version as of'                                | Parse exception
          SELECT absent FROM t                                 | Semantic analysis exception
          """)
  void tellsWhatItLacksFromWhatIsWrong(String sql, String message) {
    emulator.sql("CREATE TABLE t (id BIGINT)");

    assertThatThrownBy(() -> sdk.sql(sql + ";")).hasMessageContaining(message);
  }

  private String text(String sql) throws OdpsException {
    return sdk.sql(sql).getTaskResults().values().iterator().next();
  }

  private String api(String path, String flag) throws OdpsException {
    return sdk.get(path, Map.of(flag, ""));
  }
}
