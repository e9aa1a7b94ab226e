package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class BadInputTest extends SparkFixture {
  @Test
  void namesTheWrongOptionAndTheNearestRightOne() {
    assertFailure(() -> reader().option("partiton", "ds=a").load("p"))
        .contains("'partiton'", "Did you mean 'partition'?");
    assertFailure(() -> append(range(1, 3, 1)).option("overwite", true).save("t"))
        .contains("'overwite'", "mode(\"overwrite\")");
    assertFailure(() -> spark.read().option("scan.streams", "many").table("mc.demo.t").collect())
        .contains("'many'", "scan.streams");
    assertFailure(() -> spark.read().option("table", "p").table("mc.demo.t").collect())
        .contains("Option 'table'");
    assertFailure(() -> reader().load()).contains("'table' is missing");
    spark.conf().set("spark.maxcompute.endpont", "x");
    assertFailure(() -> reader().load("t")).contains("Did you mean 'endpoint'?");
    assertThat(stored("t")).isEmpty();
  }

  @Test
  void namesTheWrongTablePartitionOrColumn() {
    insert("p", "ds=a", 1, 1);

    assertFailure(() -> reader().load("absent")).contains("demo.absent", "Check the name");

    assertFailure(() -> reader().option("partition", "ds=b").load("p").collect())
        .contains("no partition matches ds=b");
    assertFailure(() -> reader().option("partition", "dt=a").load("p").collect())
        .contains("its partition keys are [ds]");
    assertFailure(() -> append(range(1, 1, 1)).option("partition", "ds=a").save("t"))
        .contains("not partitioned");
    assertFailure(() -> reader().schema("idd BIGINT").load("t").collect())
        .contains("no column idd", "Did you mean 'id'?");
    assertFailure(() -> reader().schema("id INT").load("t").collect())
        .contains("column id of demo.t as INT", "BIGINT");
  }

  @Test
  void namesAWrongKeyOrEndpoint() {
    assertFailure(() -> reader().option("access-key-secret", "not-the-secret").load("t"))
        .contains("demo.t", "access-key-secret")
        .doesNotContain("not-the-secret");
    assertThat(emulator.requests()).hasSizeLessThanOrEqualTo(2);
    assertFailure(() -> reader().option("endpoint", emulator.tunnelEndpoint() + "/wrong").load("t"))
        .contains("/wrong", "demo.t");
  }

  @Test
  void keepsTheRealCauseAndDoesNotRetryAPermanentError() {
    insert("t", "", 1, 1);
    Map<Fault, String> causes =
        Map.of(
            Fault.response(404, "<html>Not Found</html>"), "HTTP 404.*Check 'tunnel.endpoint'",
            Fault.error(405, "MethodNotAllowed"),
                "HTTP 405, request id \\w+.*Read it through 'query'",
            Fault.error(404, "NoSuchPartition"), "HTTP 404, request id \\w+.*SHOW PARTITIONS");
    causes.forEach(
        (fault, expected) -> {
          Rule rule = emulator.faults().on(Operation.CREATE_DOWNLOAD).inject(fault);
          assertFailure(() -> reader().load("t").collect())
              .contains("download", "demo.t", emulator.tunnelEndpoint())
              .containsPattern(expected);
          assertThat(rule.hits()).isOne();
          rule.remove();
        });
  }

  @Test
  void explainsAnEmptyGatewayErrorARefusalInMidUploadAndClockSkew() {
    Rule gateway = emulator.faults().on(Operation.CREATE_UPLOAD).inject(Fault.response(502, ""));
    assertFailure(() -> append(range(1, 1, 1)).option("retry.timeout", "50ms").save("t"))
        .contains("demo.t", "HTTP 502", "proxy");
    gateway.remove();

    emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .inject(Fault.error(403, "NoPermission").afterRequestBytes(1000));
    assertFailure(() -> append(range(1, 100_000, 1)).save("t"))
        .contains("demo.t", "HTTP 403", "request id", "grant");

    emulator.behaviour().clockSkew(Duration.ofHours(1));
    assertFailure(() -> reader().load("t")).contains("demo.t", "clock");
    assertThat(stored("t")).isEmpty();
  }

  @Test
  void secretsReachNoPlanPropertyOrLog() {
    try (CapturedLog log = new CapturedLog()) {
      Dataset<Row> data = reader().load("t");
      data.createOrReplaceTempView("source");
      append(data).save("t");
      List<String> shown = new ArrayList<>();
      for (String statement :
          List.of(
              "EXPLAIN EXTENDED INSERT INTO mc.demo.t SELECT * FROM source",
              "EXPLAIN FORMATTED INSERT INTO source SELECT * FROM mc.demo.t",
              "DESCRIBE EXTENDED mc.demo.t",
              "DESCRIBE EXTENDED source",
              "SHOW TBLPROPERTIES mc.demo.t",
              "SHOW CREATE TABLE mc.demo.t")) {
        shown.addAll(sql(statement));
      }

      assertThat(shown + log.text()).contains("demo.t").doesNotContain(Emulator.ACCESS_KEY_SECRET);
    }
    assertFailure(
            () -> spark.sql("CREATE TABLE mc.demo.x (id INT) OPTIONS ('access-key-secret' 'hush')"))
        .contains("option of the connector")
        .doesNotContain("hush");
  }
}
