package io.maxcompute.connector.common.write.stream;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamUploadTest extends StreamFixture {
  private static StreamWriter open(MaxCompute service, WriteSpec spec) {
    return StreamWriter.open(service, spec, Jobs.SPOOL, INTERVAL, 1);
  }

  private static MaxCompute atLeastOnce(String compression) {
    return connect(
        "sink.delivery-guarantee",
        "at-least-once",
        "tunnel.compression",
        compression,
        "retry.timeout",
        "10s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lz4", "zlib"})
  void rowsShowAtATickAndEachPartitionKeepsItsSession(String compression) {
    MaxCompute service = atLeastOnce(compression);
    WriteSpec spec = spec(service, "p");
    try (StreamWriter writer = open(service, spec)) {
      Jobs.put(writer, spec, List.of(row(0L, "v", "a"), row(1L, "v", "b")));
      assertThat(writer.since()).isLessThan(WriterReport.NO_ROWS);
      writer.tick();
      writer.tick();
      assertEachOnce("p", 2);
      assertThat(writer.since()).isEqualTo(WriterReport.NO_ROWS);

      Jobs.put(writer, spec, List.of(row(2L, "v", "a")));
      assertThat(writer.flush().report().published())
          .extracting(Object::toString)
          .containsExactlyInAnyOrder("ds=a", "ds=b");
    }
    assertEachOnce("p", 3);
    assertThat(EMULATOR.requests(Operation.CREATE_STREAM)).hasSize(2);
    assertThat(EMULATOR.requests(Operation.CREATE_UPLOAD)).isEmpty();
  }

  @Test
  void aLostReplyRepeatsRowsAndALostSessionLosesNone() {
    on(Operation.WRITE_STREAM).nth(1).inject(Fault.error(404, "StreamSessionNotFound"));
    on(Operation.WRITE_STREAM).nth(2).inject(Fault.drop().afterApplying());
    MaxCompute service = atLeastOnce("lz4");
    WriteSpec spec = spec(service, "t");
    try (StreamWriter writer = open(service, spec)) {
      Jobs.put(writer, spec, Jobs.ids(1, 1));
      writer.flush();
    }
    assertThat(ids("t")).isEqualTo("1 1");
  }

  @Test
  void aNewColumnIsNullAndAnotherTableIsRefused() {
    MaxCompute service = atLeastOnce("lz4");
    WriteSpec spec = spec(service, "t");
    try (StreamWriter writer = open(service, spec)) {
      Jobs.put(writer, spec, Jobs.ids(1, 1));
      writer.flush();
      EMULATOR.sql("ALTER TABLE t ADD COLUMNS (added BIGINT)");
      Jobs.put(writer, spec, Jobs.ids(2, 2));
      writer.flush();
      assertThat(EMULATOR.rows("t")).containsExactly(row(1L, "v1", null), row(2L, "v2", null));
    }
    EMULATOR.sql("DROP TABLE t; CREATE TABLE t (id BIGINT, other STRING)");
    try (StreamWriter writer = open(service, spec)) {
      assertThatThrownBy(
              () -> {
                Jobs.put(writer, spec, Jobs.ids(3, 3));
                writer.flush();
              })
          .hasMessageContaining("schema changed");
    }
  }

  @Test
  void aTransactionalTableIsRefusedBeforeAnyRow() {
    EMULATOR.sql("CREATE TABLE x (id BIGINT) TBLPROPERTIES ('transactional'='true')");
    MaxCompute service = atLeastOnce("lz4");
    assertThatThrownBy(() -> open(service, spec(service, "x")))
        .hasMessageContaining("Use exactly-once");
  }
}
