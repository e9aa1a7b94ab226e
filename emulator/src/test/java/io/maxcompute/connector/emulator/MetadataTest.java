package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.Odps;
import com.aliyun.odps.Partition;
import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.Table;
import com.aliyun.odps.account.AliyunAccount;
import com.aliyun.odps.account.StsAccount;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The API's metadata and its checks of who is asking. */
class MetadataTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @Test
  void describesATable() throws Exception {
    sdk.sql(
        "CREATE TABLE `demo`.`T` (`id` BIGINT NOT NULL COMMENT 'it\\'s <a>\\n\\\\', `select` MAP<STRING,"
            + "ARRAY<DECIMAL(5,2)>>, json JSON) COMMENT \"表\" PARTITIONED BY (ds STRING) CLUSTERED BY (id)"
            + " SORTED BY (id DESC) INTO 4 BUCKETS LIFECYCLE 7;");

    Table table = sdk.odps.tables().get("t");

    assertThat(table.getSchema().getColumns())
        .map(c -> c.getName() + " " + c.getTypeInfo() + " " + c.isNullable() + " " + c.getComment())
        .containsExactly(
            "id BIGINT false it's <a>\n\\",
            "select MAP<STRING,ARRAY<DECIMAL(5,2)>> true ",
            "json JSON true ");
    assertThat(table.getComment()).isEqualTo("表");
    assertThat(table.getLife()).isEqualTo(7);
    assertThat(table.getSchema().getPartitionColumn(0).getName()).isEqualTo("ds");
    assertThat(table.getClusterInfo().getBucketNum()).isEqualTo(4);
    assertThat(table.isTransactional()).isFalse();
    assertThat(sdk.odps.tables().exists("absent")).isFalse();
  }

  @Test
  void listsTables() {
    emulator.sql("CREATE TABLE b (x BIGINT); CREATE TABLE a (x BIGINT)");

    assertThat(sdk.odps.tables()).map(Table::getName).containsExactly("a", "b");
  }

  @Test
  void pagesThroughPartitionsAndNarrowsByPrefix() throws Exception {
    emulator.sql("CREATE TABLE p (id BIGINT) PARTITIONED BY (a STRING, b BIGINT)");
    emulator.addPartitions(
        "p", IntStream.range(0, 60_000).mapToObj(i -> "a=" + i / 2500 + ",b=" + i).toList());
    emulator.insert("p", "a=1,b=2500", List.of(row(1), row(2)));
    Table table = sdk.odps.tables().get("p");

    List<Partition> listed = new ArrayList<>();
    table.getPartitionIterator(new PartitionSpec("a=1")).forEachRemaining(listed::add);

    assertThat(listed)
        .map(p -> p.getPartitionSpec().get("b"))
        .hasSize(2500)
        .doesNotHaveDuplicates();
    assertThat(emulator.requests(Operation.LIST_PARTITIONS)).hasSize(3);
    assertThat(listed.get(0).getRecordNum()).isEqualTo(2);
    assertThat(listed.get(0).getSize()).isPositive();
    assertThat(table.hasPartition(new PartitionSpec("a=1,b=7"))).isFalse();
    assertThatThrownBy(() -> sdk.sql("ALTER TABLE p ADD PARTITION (a='x', b=1);"))
        .hasMessageContaining("60000");
  }

  @Test
  void putsEmptyPagesBetweenPartitions() {
    emulator.sql("CREATE TABLE p (id BIGINT) PARTITIONED BY (ds STRING)");
    emulator.addPartitions("p", List.of("ds=a", "ds=b"));
    emulator.behaviour().partitionPageSize(1).emptyPartitionPages(true);
    var pages =
        (com.aliyun.odps.ListIterator<Partition>) sdk.odps.tables().get("p").getPartitionIterator();

    assertThat(Stream.generate(() -> pages.list(null, -1).size()).limit(3))
        .containsExactly(1, 0, 1);
    assertThat(pages.getMarker()).isEmpty();
  }

  @Test
  void keepsSchemasApart() throws Exception {
    emulator.createProjectWithSchemas("three", "s");
    sdk.odps.schemas().create("three", "other");
    sdk.sql("CREATE TABLE three.s.t (id BIGINT);", Map.of("odps.namespace.schema", "true"));
    emulator.sql("CREATE TABLE three.other.t (id BIGINT)");

    UploadSession upload = sdk.tunnel.createUploadSession("three", "s", "t", false);
    Sdk.writeIds(upload, 0, 1);
    upload.commit();

    assertThat(emulator.rows("three.s.t")).isEqualTo(Sdk.ids(1));
    assertThat(emulator.rows("three.other.t")).isEmpty();
    assertThat(sdk.odps.tables().exists("three", "default", "t")).isFalse();
    assertThat(sdk.odps.schemas().iterable("three"))
        .map(s -> s.getName())
        .containsExactly("default", "other", "s");
    assertThat(sdk.odps.projects().get("three").getProperty("odps.schema.model.enabled"))
        .isEqualTo("true");
    assertThatThrownBy(() -> sdk.sql("DROP TABLE three.s.t;"))
        .hasMessageContaining("odps.namespace.schema");
  }

  @Test
  void checksBothVersionsOfSignature() throws Exception {
    emulator.clock().advance(Duration.ofDays(2));
    new Sdk(emulator, new AliyunAccount("demo", "demo-secret", "cn-test"))
        .odps
        .projects()
        .get()
        .reload();

    assertThat(emulator.requests().get(0).headers().get("authorization"))
        .contains("aliyun_v4_request");
    for (String region : Arrays.asList(null, "cn-test")) {
      Sdk wrong = new Sdk(emulator, new AliyunAccount("demo", "wrong", region));
      assertThatThrownBy(() -> wrong.odps.projects().get().reload())
          .hasMessageContaining("signature");
    }
  }

  @Test
  void refusesASkewedClock() {
    emulator.behaviour().clockSkew(Duration.ofMinutes(16));

    assertThatThrownBy(() -> sdk.odps.projects().get().reload())
        .hasMessageContaining("15 minutes")
        .extracting("status", "errorCode")
        .containsExactly(400, "RequestTimeTooSkewd");
  }

  @Test
  void checksTokensAndProjects() throws Exception {
    emulator.createProject("other");
    emulator.accounts().addTemporary("sts", "secret", "A").restrict("sts", "demo");
    Odps temporary = new Sdk(emulator, new StsAccount("sts", "secret", "A")).odps;
    Odps tokenless = new Sdk(emulator, new AliyunAccount("sts", "secret")).odps;

    assertThat(temporary.projects().exists("demo")).isTrue();
    assertThatThrownBy(() -> temporary.projects().exists("other"))
        .hasMessageContaining("NO privilege");
    assertThatThrownBy(() -> tokenless.projects().exists("demo")).hasMessageContaining("token");
    emulator.accounts().revoke("A");
    assertThatThrownBy(() -> temporary.projects().exists("demo"))
        .hasFieldOrPropertyWithValue("errorCode", "AuthenticationRequestExpired");
  }

  @Test
  void sendsClientsToTheAdvertisedTunnel() throws Exception {
    try (Emulator other = Emulator.start()) {
      other.sql("CREATE TABLE t (id BIGINT)");
      emulator.behaviour().advertiseTunnel(other.tunnelEndpoint());

      sdk.upload("t");

      assertThat(other.requests()).map(Request::operation).containsExactly(Operation.CREATE_UPLOAD);
    }
  }
}
