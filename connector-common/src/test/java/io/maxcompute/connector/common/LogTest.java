package io.maxcompute.connector.common;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.http.CapturedLog;
import io.maxcompute.connector.common.write.route.WriteMode;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a healthy job says. */
class LogTest extends OnEmulator {
  private static final List<List<List<Object>>> ROWS =
      List.of(List.of(row(1L, "x", "a"), row(2L, "x", "b")), List.of(row(3L, "x", "c")));

  @ParameterizedTest
  @CsvSource({"p, auto, job=tmp_staged_p_", "p, direct, sessions=\\[", "d, auto, sessions=\\["})
  void aCommitAndAPlanEachLogOneLine(String table, String sinkMode, String publisher) {
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");

    List<String> lines =
        logOf(
            () -> {
              Jobs.write(connect("sink.mode", sinkMode), table, WriteMode.APPEND, ROWS);
              Jobs.read(connect(), table);
            });

    assertThat(lines)
        .filteredOn(line -> line.contains("Committed"))
        .singleElement()
        .asString()
        .containsPattern(
            "INFO .* write to demo.%s: partitions=3, rows=3, bytes=[1-9]\\d*, %s.+, time=\\d+ ms"
                .formatted(table, publisher));
    assertThat(lines)
        .filteredOn(line -> line.contains("Planned"))
        .singleElement()
        .asString()
        .containsPattern(
            table.equals("d")
                ? "INFO .* demo.d over SQL, which is billed.*: partitions=3, rows=3, splits=1"
                : "INFO .* demo.p over Tunnel: partitions=3, rows=3, splits=3");
  }

  private static List<String> logOf(Runnable job) {
    try (CapturedLog log = new CapturedLog()) {
      job.run();
      return log.text().lines().toList();
    }
  }
}
