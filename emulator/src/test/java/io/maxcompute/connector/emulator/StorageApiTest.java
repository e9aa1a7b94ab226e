package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.credentials.Credentials;
import com.aliyun.odps.credentials.StaticCredentialProvider;
import com.aliyun.odps.storage.MaxStorageClient;
import com.aliyun.odps.storage.read.TableReadSession;
import com.aliyun.odps.storage.read.TableReadSessionBuilder;
import com.aliyun.odps.storage.read.TableReaderBuilder;
import com.aliyun.odps.storage.settings.SplitOptions;
import com.aliyun.odps.table.TableIdentifier;
import com.aliyun.odps.table.arrow.ArrowReader;
import com.aliyun.odps.table.configuration.ArrowOptions;
import com.aliyun.odps.table.read.split.InputSplit;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.store.StorageBehaviour.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The Storage API, as the vendor's own client sees it. */
class StorageApiTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  @BeforeEach
  void createTable() {
    // The client sleeps a second before each poll.
    emulator.behaviour().initiatingPolls(0);
    emulator.sql("CREATE TABLE t (id BIGINT, v STRING)");
    emulator.generate("t", "", 100_000, id -> row(id, id < 90_000 ? "v" + id / 10_000 : null));
  }

  private static TableReadSessionBuilder session(String table) {
    return MaxStorageClient.builder()
        .endpoint(emulator.endpoint())
        .project(Emulator.PROJECT)
        .quota("pay-as-you-go")
        .credentialsProvider(
            new StaticCredentialProvider(
                new Credentials(Emulator.ACCESS_KEY_ID, Emulator.ACCESS_KEY_SECRET, null)))
        .build()
        .createTableReadSessionBuilder(TableIdentifier.of(Emulator.PROJECT, table));
  }

  private static SplitOptions byRows(long rows) {
    return SplitOptions.newBuilder().withSplitRowCount(rows).build();
  }

  private static List<String> read(TableReadSessionBuilder builder) throws IOException {
    TableReadSession session = builder.build();
    List<String> lines = new ArrayList<>();
    for (InputSplit split : session.getSplits()) {
      lines.addAll(read(session.createReaderBuilder(split)));
    }
    return lines;
  }

  private static List<String> read(TableReaderBuilder builder) throws IOException {
    List<String> lines = new ArrayList<>();
    try (ArrowReader reader = builder.build()) {
      while (reader.nextBatch()) {
        VectorSchemaRoot batch = reader.getCurrentValue();
        for (int i = 0; i < batch.getRowCount(); i++) {
          int at = i;
          lines.add(
              batch.getFieldVectors().stream()
                  .map(vector -> String.valueOf(vector.getObject(at)))
                  .collect(Collectors.joining("|")));
        }
      }
    }
    return lines;
  }

  @Test
  void aSessionBecomesReadyAndGivesEveryTypeWithThePartitionKeys() throws IOException {
    emulator.behaviour().initiatingPolls(1);
    emulator.sql(
        "CREATE TABLE e (a TINYINT, b SMALLINT, c INT, d FLOAT, e DOUBLE, f BOOLEAN, g DECIMAL(9,2), h CHAR(2), i DATE, j DATETIME, k TIMESTAMP, l ARRAY<TIMESTAMP_NTZ>, m MAP<STRING,INT>, n STRUCT<x:INT>) PARTITIONED BY (ds STRING, hh INT)");
    Instant time = Instant.parse("9999-01-02T03:04:05.123456789Z");
    emulator.insert(
        "e",
        "ds=a,hh=01",
        List.of(
            row(
                1,
                2,
                3,
                4.5,
                5.5,
                true,
                6.25,
                "é",
                LocalDate.of(1970, 1, 8),
                time,
                time,
                List.of(LocalDateTime.of(2026, 1, 1, 0, 0)),
                Map.of("k", 8),
                List.of(9)),
            Collections.nCopies(14, null)));
    emulator.insert("e", "ds=b,hh=2", List.of(Collections.nCopies(14, null)));

    assertThat(
            read(
                session("e")
                    .withPartitions(List.of(new PartitionSpec("ds=a,hh=01")))
                    .withArrowOptions(
                        ArrowOptions.newBuilder()
                            .withTimestampUnit(ArrowOptions.TimestampUnit.MICRO)
                            .build())))
        .containsExactly(
            "1|2|3|4.5|5.5|true|6.25|é |7|9999-01-02T03:04:05.123|9999-01-02T03:04:05.123456|[[2026,1,1,0,0]]|[{\"key\":\"k\",\"value\":8}]|{\"x\":9}|a|1",
            "null|".repeat(14) + "a|1");
    assertThat(emulator.requests(Operation.GET_STORAGE_SESSION)).hasSize(1);
  }

  @Test
  void rangesOfRowsAreCompressedNarrowedAndSkippedInto() throws IOException {
    assertThat(read(session("t").withColumns(List.of("id")).withSplitOptions(byRows(60_000))))
        .isEqualTo(LongStream.range(0, 100_000).mapToObj(Long::toString).toList());
    assertThat(
            emulator.requests(Operation.READ_STORAGE).stream()
                .mapToLong(Request::responseBytes)
                .sum())
        .isBetween(100_000L, 600_000L);

    TableReadSession session = session("t").withSplitOptions(byRows(1000)).build();
    Supplier<TableReaderBuilder> second =
        () -> session.createReaderBuilder(session.getSplits().get(1));
    assertThat(read(second.get().withSkipRowNum(998))).containsExactly("1998|v0", "1999|v0");
    assertThat(read(second.get().withDataColumns(List.of("v")).withMaxBatchRows(7)))
        .hasSize(1000)
        .containsOnly("v0");
  }

  @Test
  void aFilterSkipsWholeBlocksAndReturnsTheRest() throws IOException {
    Map<String, Integer> blocks =
        Map.of(
            "id = 20000",
            1,
            "id > 20000",
            8,
            "(id > 20000) and (id < 15000)",
            0,
            "`id` in (5, 99999) or `v` = 'v3'",
            3,
            "not (id >= 10000 or v is null)",
            1,
            "v not in ('v0', 'it\\'s')",
            8,
            "v is null",
            1,
            "id like 5",
            10);
    for (Map.Entry<String, Integer> each : blocks.entrySet()) {
      assertThat(read(session("t").withFilter(each.getKey()).enableFilterFallback(true)).size())
          .as(each.getKey())
          .isEqualTo(each.getValue() * 10_000);
    }
    assertThatThrownBy(session("t").withFilter("id like 5")::build)
        .hasMessageContaining("cannot be used, at like");
    assertThatThrownBy(session("t").withFilter("id = 5").withSplitOptions(byRows(9))::build)
        .hasMessageContaining("does not implement a filter");
  }

  @Test
  void aDeltaTableGivesItsCurrentRowsInOneSplitMode() throws IOException {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("d", List.of(row(1, "old"), row(1, "new")));

    assertThat(read(session("d"))).containsExactly("1|new");
    assertThatThrownBy(session("d").withSplitOptions(byRows(9))::build)
        .hasMessageContaining("RowOffset is not supported");
    assertThatThrownBy(session("d").withFilter("v = 'old'").enableFilterFallback(true)::build)
        .hasMessageContaining("outside its key");
  }

  @Test
  void viewsJsonAndProjectsWithoutItAreRefused() {
    emulator.sql("CREATE VIEW w AS SELECT id FROM t; CREATE TABLE j (doc JSON)");
    assertThatThrownBy(session("w")::build).hasMessageContaining("is a view");
    assertThatThrownBy(session("j")::build).hasMessageContaining("does not read JSON");

    Map.of(
            Refusal.UNKNOWN_QUOTA,
            "QuotaNotExist",
            Refusal.SWITCHED_OFF,
            "not enabled",
            Refusal.OLD_DEPLOYMENT,
            "name is not valid",
            Refusal.FAILED_SESSIONS,
            "CRITICAL")
        .forEach(
            (refusal, message) -> {
              emulator.behaviour().storage().refusal(refusal);
              assertThatThrownBy(() -> session("t").build()).hasMessageContaining(message);
            });
  }

  @Test
  void aStreamWithoutItsEndMarkerLooksFinishedAndAnExpiredSessionAnswersInJson()
      throws IOException {
    TableReadSession session = session("t").build();
    Supplier<TableReaderBuilder> split =
        () -> session.createReaderBuilder(session.getSplits().get(0));

    emulator.faults().on(Operation.READ_STORAGE).once().inject(Fault.endResponse().afterRows(9));
    assertThat(read(split.get())).hasSize(9);

    emulator
        .faults()
        .on(Operation.READ_STORAGE)
        .once()
        .inject(Fault.errorInStream("InternalServerError").afterRows(9));
    assertThatThrownBy(() -> read(split.get())).hasStackTraceContaining("Unexpected end of stream");

    emulator.clock().advance(Duration.ofHours(25));
    assertThatThrownBy(() -> read(split.get())).hasStackTraceContaining("Unexpected end of stream");
    assertThatThrownBy(session("t").withSessionId(session.getId())::build)
        .hasMessageContaining("EXPIRED");
  }
}
