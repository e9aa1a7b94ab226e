package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.OdpsException;
import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.Table;
import com.aliyun.odps.account.AliyunAccount;
import com.aliyun.odps.options.CreateInstanceOption;
import com.aliyun.odps.task.SQLTask;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.store.Behaviour;
import io.maxcompute.connector.emulator.store.Privilege;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules that the vendor's documentation, tests and clients show the service to have. */
class ServiceRulesTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private static final Map<String, String> SCHEMAS_ON = Map.of("odps.namespace.schema", "true");
  private static final Map<String, String> SCHEMAS_OFF = Map.of("odps.namespace.schema", "false");

  private final Sdk sdk = new Sdk(emulator);

  @Test
  void theTenantDecidesWhatTwoPartsMeanUnlessTheJobDoes() throws Exception {
    emulator.createProjectWithSchemas("lake", "demo");
    emulator.behaviour().schemaSyntaxByDefault(true);
    sdk.odps.setDefaultProject("lake");

    sdk.sql("CREATE TABLE demo.a (id BIGINT);");
    sdk.sql("CREATE TABLE demo.b (id BIGINT);", SCHEMAS_OFF);

    assertThat(emulator.tables("lake", "demo")).containsExactly("a");
    assertThat(emulator.tables()).containsExactly("b");
  }

  @Test
  void aViewIsReadOnlyInTheModeOfItsCreation() throws Exception {
    emulator.sql(
        "CREATE TABLE t (id BIGINT); SET odps.namespace.schema=true; CREATE VIEW newer AS SELECT * FROM t");
    sdk.sql("CREATE VIEW older AS SELECT * FROM t;");

    sdk.sql("SELECT * FROM older;", SCHEMAS_OFF);
    sdk.sql("SELECT * FROM newer;", SCHEMAS_ON);
    assertThatThrownBy(() -> sdk.sql("SELECT * FROM older;", SCHEMAS_ON))
        .hasMessageContaining("only in that mode");
    assertThatThrownBy(() -> sdk.sql("SELECT * FROM newer;"))
        .hasMessageContaining("only in that mode");
  }

  @Test
  void aClusteredTableTakesOnlyOverwrites() throws Exception {
    emulator.sql("CREATE TABLE c (id BIGINT) CLUSTERED BY (id) INTO 2 BUCKETS");
    sdk.sql("INSERT OVERWRITE TABLE c VALUES (1);");

    assertThatThrownBy(() -> sdk.sql("INSERT INTO c VALUES (2);"))
        .hasMessageContaining("use INSERT OVERWRITE");
    assertThat(emulator.rows("c")).containsExactly(row(1L));
  }

  @Test
  void aGuidRunsItsJobOnceWhileItIsRemembered() throws Exception {
    emulator.sql("CREATE TABLE t (id BIGINT)");
    emulator.behaviour().guidMemory(Duration.ofMinutes(5));

    assertThat(insertWithGuid("a"))
        .isEqualTo(insertWithGuid("a"))
        .isNotEqualTo(insertWithGuid("b"));
    assertThat(emulator.count("t")).isEqualTo(2);

    emulator.clock().advance(Duration.ofMinutes(5));
    insertWithGuid("a");
    assertThat(emulator.count("t")).isEqualTo(3);
  }

  @Test
  void theSdkSubmitsAgainWhenTheServiceIsBusy() throws Exception {
    emulator.faults().on(Operation.SUBMIT_SQL).times(2).inject(Fault.busy(Duration.ZERO));

    sdk.sql("CREATE TABLE t (id BIGINT);");

    assertThat(emulator.requests(Operation.SUBMIT_SQL))
        .extracting(Request::status)
        .containsExactly(409, 409, 201);
  }

  @Test
  void aTransactionalTableWithoutAKeyDownloadsButKeepsItsRowsInAnOverwrite() throws Exception {
    emulator.sql(
        "CREATE TABLE t (id BIGINT) TBLPROPERTIES ('transactional'='true'); INSERT INTO t VALUES (1)");
    UploadSession upload = sdk.tunnel.createUploadSession("demo", "t", true);
    Sdk.writeIds(upload, 0, 2);
    upload.commit();

    assertThat(Sdk.drain(sdk.download("t").openRecordReader(0, 9))).isEqualTo(Sdk.ids(1, 2));

    emulator.behaviour().refuseTransactionalDownloads(true);
    assertThatThrownBy(() -> sdk.download("t")).hasMessageContaining("MethodNotAllowed");
  }

  @ParameterizedTest
  @CsvSource({
    "INVALID_CREDENTIALS, ODPS-0410051",
    "KEY_TOO_OLD, need ak v3 support",
    "ACL_DENIED, ACL denied",
    "UNKNOWN_HEADER, invalid or missing"
  })
  void version4SignaturesCanBeRefused(Behaviour.V4 answer, String message) throws Exception {
    emulator.behaviour().v4Signatures(answer);
    Sdk regional = new Sdk(emulator, new AliyunAccount("demo", "demo-secret", "cn-test"));

    assertThatThrownBy(() -> regional.odps.projects().get().reload()).hasMessageContaining(message);
    sdk.sql("SELECT 1;");
  }

  @Test
  void definitionsHaveLimits() throws Exception {
    sdk.sql("CREATE TABLE t (`名_1` DECIMAL(38,18) COMMENT '%s');".formatted("x".repeat(1024)));
    String tooLong = "界".repeat(342);

    Map.of(
            "CREATE TABLE u (d DECIMAL(38,19));",
            "odps.sql.decimal2.extended.scale.enable",
            "CREATE TABLE u (`a b` BIGINT);",
            "invalid column name",
            "CREATE TABLE u AS SELECT 1 AS `a-b`;",
            "invalid column name",
            "ALTER TABLE t ADD COLUMNS (`é` BIGINT);",
            "invalid column name",
            "CREATE TABLE u (a BIGINT COMMENT '%s');".formatted(tooLong),
            "1024 bytes",
            "ALTER TABLE t SET COMMENT '%s';".formatted(tooLong),
            "1024 bytes")
        .forEach(
            (sql, error) -> assertThatThrownBy(() -> sdk.sql(sql)).hasMessageContaining(error));
  }

  @Test
  void jsonHasLimits() {
    emulator.sql("CREATE TABLE t (j JSON)");
    String deepest = "[".repeat(20) + "]".repeat(20);
    emulator.insert("t", List.of(row(deepest), row("\"\\\\u0000\""), row("1.5")));

    assertThatThrownBy(() -> emulator.insert("t", List.of(row("{\"a\":" + deepest + "}"))))
        .hasMessageContaining("20 levels");
    assertThatThrownBy(() -> emulator.insert("t", List.of(row("{\"\\u0000\":1}"))))
        .hasMessageContaining("U+0000");
    assertThat(emulator.count("t")).isEqualTo(3);
  }

  @Test
  void onlyAnExtendedListingTellsAViewFromATable() throws Exception {
    emulator.sql("CREATE VIEW v COMMENT 'about' AS SELECT 1 AS id");

    assertThat(sdk.get("/tables", Map.of()))
        .contains("<Name>v</Name>")
        .doesNotContain("VIRTUAL_VIEW", "about");
    assertThat(sdk.get("/tables", Map.of("extended", ""))).contains("VIRTUAL_VIEW", "about");
  }

  @Test
  void aBigintKeyHoldsAnyTextInTheFirstTypeEdition() throws Exception {
    emulator.sql("CREATE TABLE t (id BIGINT) PARTITIONED BY (hh BIGINT)");
    sdk.sql("INSERT INTO t PARTITION (hh='late') VALUES (1);", Map.of());
    sdk.sql("INSERT INTO t PARTITION (hh=01) VALUES (2);");

    assertThat(emulator.partitions("t")).containsExactly("hh=01", "hh=late");
    assertThat(emulator.rows("t")).containsExactly(row(2L, 1L), row(1L, null));
    assertThatThrownBy(() -> sdk.sql("ALTER TABLE t ADD PARTITION (hh='early');"))
        .hasMessageContaining("invalid partition value");
  }

  @Test
  void grantsOnTablesGiveNothingOnTheProject() throws Exception {
    emulator.sql("CREATE TABLE mine (id BIGINT); CREATE TABLE theirs (id BIGINT)");
    emulator.accounts().add("guest", "secret").grantOnlyTables("guest", "demo.mine");
    Sdk guest = new Sdk(emulator, new AliyunAccount("guest", "secret"));

    assertThat(guest.download("mine").getRecordCount()).isZero();
    assertThat(guest.odps.projects().exists("absent")).isFalse();
    assertThatThrownBy(() -> guest.download("theirs")).hasMessageContaining("tables/theirs");
    assertThatThrownBy(() -> guest.odps.projects().get().reload())
        .hasMessageContaining("odps:Read");
    assertThatThrownBy(() -> guest.odps.tables().iterator().hasNext())
        .hasMessageContaining("odps:List");
    assertThatThrownBy(() -> guest.sql("SELECT * FROM mine;"))
        .hasMessageContaining("odps:CreateInstance");

    emulator.accounts().grantOnProject("guest", Privilege.CREATE_INSTANCE);
    guest.sql("SELECT * FROM mine;");
    assertThatThrownBy(() -> guest.sql("DROP TABLE theirs;")).hasMessageContaining("tables/theirs");
    assertThatThrownBy(() -> guest.sql("CREATE TABLE more (id BIGINT);"))
        .hasMessageContaining("odps:CreateTable");
  }

  @ParameterizedTest
  @CsvSource({"CURRENT, 3, 24", "LAGGING, 1, 8", "UNKNOWN, -1, -1"})
  void statisticsCanLag(Behaviour.Statistics answer, long records, long bytes) {
    emulator.sql("CREATE TABLE t (id BIGINT) PARTITIONED BY (ds STRING)");
    emulator.insert("t", "ds=1", Sdk.ids(1));
    emulator.insert("t", "ds=1", Sdk.ids(2, 3));
    emulator.behaviour().statistics(answer);

    Table table = sdk.odps.tables().get("t");
    assertThat(table.getRecordNum()).isEqualTo(records);
    assertThat(table.getPartitions().get(0).getSize()).isEqualTo(bytes);
    assertThat(table.getPartition(new PartitionSpec("ds=1")).getRecordNum()).isEqualTo(records);
    assertThat(table.getPartition(new PartitionSpec("ds=1")).getPhysicalSize())
        .isEqualTo(Math.max(-1, 3 * bytes));
  }

  @Test
  void aDeltaTableDescribesItsProperties() {
    emulator.sql(
        "CREATE TABLE d (k BIGINT NOT NULL PRIMARY KEY) TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='4', 'acid.data.retain.hours'='72')");

    Table table = sdk.odps.tables().get("d");
    assertThat(table.isTransactional()).isTrue();
    assertThat(table.getAcidDataRetainHours()).isEqualTo(72);
    assertThat(table.getClusterInfo().getBucketNum()).isEqualTo(4);
    assertThat(table.getClusterInfo().getClusterCols())
        .isEqualTo(table.getPrimaryKey())
        .containsExactly("k");
  }

  private String insertWithGuid(String guid) throws OdpsException {
    SQLTask task = new SQLTask();
    task.setName("insert");
    task.setQuery("INSERT INTO t VALUES (1);");
    return sdk.odps
        .instances()
        .create(List.of(task), new CreateInstanceOption.Builder().setUniqueIdentifyID(guid).build())
        .getId();
  }
}
