package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadTest extends SparkFixture {
  @ParameterizedTest
  @CsvSource({
    "arrow,lz4",
    "arrow,zlib",
    "arrow,snappy",
    "arrow,none",
    "record,lz4",
    "record,zlib",
    "record,snappy",
    "record,none"
  })
  void roundTripsInEveryFormatAndCodec(String format, String codec) {
    Map<String, String> wire = Map.of("tunnel.format", format, "tunnel.compression", codec);
    append(range(1, 20_000, 2)).options(wire).save("t");

    assertThat(ids(reader().options(wire).load("t").where("v = concat('v', id)")))
        .isEqualTo(sequence(1, 20_000));
    assertThat(emulator.requests(Operation.READ, Operation.WRITE_BLOCK))
        .allMatch(request -> request.params().containsKey("arrow") == format.equals("arrow"));
  }

  @Test
  void readsColumnarLz4ArrowByDefault() {
    insert("t", "", 1, 3);
    Dataset<Row> data = reader().option("table", "demo.t").load();

    assertThat(lines(data)).containsExactly("1,v1", "2,v2", "3,v3");
    assertThat(data.queryExecution().executedPlan().toString()).contains("ColumnarToRow");
    Request read = emulator.requests(Operation.READ).get(0);
    assertThat(read.params()).containsKey("arrow");
    assertThat(read.headers().get("accept-encoding")).contains("lz4");
  }

  @Test
  void readsAndWritesThroughATemporaryView() {
    spark.sql(
        "CREATE TEMPORARY VIEW orders USING maxcompute OPTIONS (table 't', endpoint '"
            + emulator.endpoint()
            + "', project 'demo', accessKeyId 'demo', access_key_secret 'demo-secret')");
    spark.sql("INSERT INTO orders VALUES (1, 'a')");

    assertThat(sql("SELECT v, id FROM orders")).containsExactly("a,1");
  }

  @Test
  void readsThroughATableInSparksOwnCatalog() {
    org.junit.jupiter.api.Assumptions.assumeTrue(isSpark4(), "Spark 3.5 cannot store a V2 source");
    emulator.options().forEach((key, value) -> spark.conf().set("spark.maxcompute." + key, value));
    insert("p", "ds=a", 1, 1);
    spark.sql("CREATE TABLE linked USING maxcompute OPTIONS (table 'p')");
    spark.sql("INSERT INTO linked VALUES (2, 'v2', 'b')");

    assertThat(sql("SELECT * FROM linked")).containsExactlyInAnyOrder("1,v1,a", "2,v2,b");
    spark.sql("DROP TABLE linked");
    assertThat(emulator.count("p")).isEqualTo(2);
  }

  @Test
  void optionsOutrankSessionSettings() {
    emulator.options().forEach((key, value) -> spark.conf().set("spark.maxcompute." + key, value));
    spark.conf().set("spark.maxcompute.tunnel.format", "record");
    insert("t", "", 1, 1);

    spark.read().format("maxcompute").load("t").collect();
    spark.read().format("maxcompute").option("tunnelFormat", "arrow").load("t").collect();

    assertThat(emulator.requests(Operation.READ))
        .extracting(read -> read.params().containsKey("arrow"))
        .containsExactly(false, true);
  }

  @Test
  void downloadsOnlyTheColumnsUsedAndInTableOrder() {
    emulator.sql("CREATE TABLE w (a BIGINT, b BIGINT, c BIGINT) PARTITIONED BY (n INT)");
    emulator.insert("w", "n=7", List.of(row(1, 2, 3)));

    assertThat(lines(reader().schema("C BIGINT, n BIGINT, b BIGINT, a BIGINT").load("w").drop("b")))
        .containsExactly("3,7,1");
    assertThat(emulator.requests(Operation.READ))
        .extracting(read -> read.params().get("columns"))
        .containsExactly("a,c");
  }

  @Test
  void readsEmptyTablesAndPartitions() {
    assertThat(ids(reader().load("t"))).isEmpty();
    assertThat(ids(reader().load("p"))).isEmpty();
    emulator.addPartitions("p", List.of("ds=a"));
    insert("p", "ds=b", 1, 1);

    assertThat(lines(reader().load("p"))).containsExactly("1,v1,b");
  }

  @Test
  void countsBeyondTwoToThe31WithoutDownloading() {
    long rows = (1L << 40) + 5;
    emulator.generate("t", "", rows, id -> row(id, "v"));

    assertThat(reader().load("t").count()).isEqualTo(rows);
    assertThat(emulator.requests(Operation.READ)).isEmpty();
  }

  @Test
  void keepsSplitsOfDifferentPartitionsApart() {
    insert("p", "ds=a", 0, 4);
    insert("p", "ds=b", 5, 9);
    Dataset<Row> data = reader().option("scan.split-size", "64B").load("p");

    assertThat(ids(data)).isEqualTo(sequence(0, 9));
    assertThat(emulator.requests(Operation.READ)).hasSizeGreaterThan(2);
    assertThat(openedPartitions()).containsExactlyInAnyOrder("ds=a", "ds=b");
    assertThat(data.rdd().getNumPartitions()).isGreaterThan(2);
  }

  @Test
  void listsPartitionsPastAnEmptyPage() {
    emulator.behaviour().partitionPageSize(1).emptyPartitionPages(true);
    insert("p", "ds=a", 1, 1);
    insert("p", "ds=b", 2, 2);

    assertThat(ids(reader().load("p"))).containsExactly(1L, 2L);
  }

  @Test
  void readsRowsWrittenBeforeAColumnWasAdded() {
    append(range(1, 1, 1)).save("t");
    emulator.sql("ALTER TABLE t ADD COLUMNS (c BIGINT)");
    append(values("id, v, c", "(2, 'b', 7)")).save("t");

    assertThat(lines(reader().load("t"))).containsExactly("1,v1,null", "2,b,7");
  }

  @Test
  void usesTheConfiguredTunnelEndpointOnEveryPath() {
    try (Emulator advertised = Emulator.start()) {
      emulator.behaviour().oldPrivateCloud().advertiseTunnel(advertised.tunnelEndpoint());
      Map<String, String> tunnel = Map.of("tunnel.endpoint", emulator.tunnelEndpoint());

      append(range(1, 4, 2)).options(tunnel).save("t");
      append(values("id, v, ds", "(1, 'x', 'a')")).options(tunnel).save("p");

      assertThat(ids(reader().options(tunnel).load("t"))).isEqualTo(sequence(1, 4));
      assertThat(
              ids(
                  reader()
                      .options(tunnel)
                      .option("query", "SELECT id FROM p WHERE ds = 'a'")
                      .load()))
          .containsExactly(1L);
      assertThat(advertised.requests()).isEmpty();
    }
  }
}
