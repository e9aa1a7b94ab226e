package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.data.Binary;
import com.aliyun.odps.data.Struct;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A table's first rows, from Tunnel and from the API. */
class PreviewTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @BeforeEach
  void createTable() {
    emulator.sql("CREATE TABLE p (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    emulator.insert("p", "ds=a", List.of(row(1, "茶"), row(2, null)));
    emulator.insert("p", "ds=b", List.of(row(3, "c")));
  }

  @Test
  void givesTheFirstRowsWithTheirPartition() throws Exception {
    assertThat(preview("p", null, 2)).containsExactly(row(1L, "茶", "a"), row(2L, null, "a"));
    assertThat(preview("p", new PartitionSpec("ds=b"), 9)).containsExactly(row(3L, "c", "b"));
    assertThatThrownBy(() -> preview("p", new PartitionSpec("ds=z"), 1))
        .hasMessageContaining("NoSuchPartition");
    emulator.sql("CREATE TABLE none (id BIGINT)");
    assertThat(preview("none", null, 1)).isEmpty();
  }

  @Test
  void losesNothingOfTimesAndPlainDecimals() throws Exception {
    emulator.sql(
        "CREATE TABLE t (ts TIMESTAMP, ds ARRAY<DECIMAL>, s STRUCT<n:TIMESTAMP_NTZ,d:DECIMAL(5,2)>, m MAP<INT,BOOLEAN>, day DATE, f FLOAT, b BINARY, dt DATETIME)");
    Instant last = Instant.parse("9999-12-31T23:59:59.999999999Z");
    LocalDateTime first = LocalDateTime.parse("0001-01-01T00:00:00.000000001");
    List<BigDecimal> decimals =
        Stream.of(
                "-" + "9".repeat(36) + "." + "9".repeat(18),
                "0",
                "0.000000000000000001",
                "1000000000",
                "1.5")
            .map(BigDecimal::new)
            .toList();
    emulator.insert(
        "t",
        List.of(
            row(
                last,
                decimals,
                row(first, 1.25),
                Map.of(1, true),
                LocalDate.EPOCH,
                0.5,
                new byte[] {-1},
                Instant.ofEpochMilli(7)),
            Arrays.asList(new Object[8])));

    List<List<Object>> rows = preview("t", null, 9);

    List<Object> values = rows.get(0);
    assertThat(values)
        .startsWith(last, decimals)
        .contains(Map.of(1, true), LocalDate.EPOCH, 0.5f, new Binary(new byte[] {-1}));
    assertThat(((Struct) values.get(2)).getFieldValues())
        .containsExactly(first, new BigDecimal("1.25"));
    assertThat(((ZonedDateTime) values.get(7)).toInstant()).isEqualTo(Instant.ofEpochMilli(7));
    assertThat(rows.get(1)).containsOnlyNulls();
  }

  @Test
  void theApiGivesThemAsCsv() throws Exception {
    Map<String, String> params =
        Map.of("data", "", "linenum", "5", "partition", "ds='a'", "cols", "v,ds");

    assertThat(sdk.get("/tables/p", params)).isEqualTo("\"v\",\"ds\"\n\"茶\",\"a\"\n\\N,\"a\"\n");
  }

  private List<List<Object>> preview(String table, PartitionSpec partition, int limit)
      throws Exception {
    return Sdk.drain(sdk.odps.tables().get(table).read(partition, null, limit, "UTC", false));
  }

  @Test
  void theApiTakesTheSchemaAsPyOdpsNamesIt() throws Exception {
    emulator.enableSchemas("demo");
    emulator.sql("CREATE SCHEMA s; CREATE TABLE demo.s.p AS SELECT 7L AS n");
    Map<String, String> params = Map.of("data", "", "linenum", "5", "schema_name", "s");

    assertThat(sdk.get("/tables/p", params)).isEqualTo("\"n\"\n7\n");
  }
}
