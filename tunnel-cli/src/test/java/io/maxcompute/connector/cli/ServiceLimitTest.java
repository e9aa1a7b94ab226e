package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What transfers of many partitions or files spend of the service's sessions and blocks. */
class ServiceLimitTest extends CommandTest {
  private static final int PARTITIONS = 210;

  private final List<String> lines = new ArrayList<>();

  private void fillPartitions() {
    for (int id = 1000; id < 1000 + PARTITIONS; id++) {
      emulator.insert("p", "ds=d" + id, List.of(row(id, "a"), row(id, "b")));
      lines.addAll(List.of(id + ",a,d" + id, id + ",b,d" + id));
    }
  }

  private static long tableSessions() {
    return emulator.requests(Operation.CREATE_DOWNLOAD).stream()
        .filter(request -> !request.table().isEmpty())
        .count();
  }

  @Test
  void manySmallPartitionsAreUnloadedByOneSelectUnlessThatIsTurnedOff() throws IOException {
    fillPartitions();
    assertThat(succeeds("unload p out -t 1").err())
        .containsPattern("through SQL, which is billed for up to [\\d,]+ stored bytes")
        .contains("-o scan.max-billed-size=0");
    assertThat(read("out/unload_0_1.csv").lines()).containsExactlyInAnyOrderElementsOf(lines);
    assertThat(tableSessions()).isZero();

    assertThat(succeeds("download p - -wp true -limit 3").err()).doesNotContain("billed");
    assertThat(tableSessions()).isBetween(2L, 4L);
    emulator.clearRequests();
    assertThat(succeeds("unload p free -t 1 -o scan.max-billed-size=0").err())
        .doesNotContain("billed");
    assertThat(read("free/unload_0_1.csv").lines()).containsExactlyElementsOf(lines);
    assertThat(tableSessions()).isEqualTo(PARTITIONS);
    assertThat(emulator.sqlRuns()).hasSizeLessThanOrEqualTo(1);
  }

  @Test
  void oneSelectFillsTheFileOfEachPartitionAndAResumeRunsNoOther() throws IOException {
    fillPartitions();
    emulator.addPartitions("p", List.of("ds=empty"));
    on(Operation.READ).skip(50).once().inject(DENIED);
    assertThat(fails("download p log.csv")).contains("which is billed");
    emulator.insert("p", "ds=d1200", List.of(row(1, "late")));
    succeeds("resume");

    assertThat(list("log")).hasSize(PARTITIONS + 1);
    assertThat(read("log/log.empty.csv")).isEmpty();
    for (int id = 1000; id < 1000 + PARTITIONS; id++) {
      assertThat(read("log/log.d" + id + ".csv").lines())
          .containsExactlyInAnyOrder(id + ",a", id + ",b");
    }
    assertThat(emulator.sqlRuns()).hasSize(1);
    assertThat(emulator.requests(Operation.CREATE_DOWNLOAD)).hasSize(1);
  }

  @Test
  void shortCutThatIsDeniedOrWouldRespellAKeyLeavesTheReadToTunnel() throws IOException {
    fillPartitions();
    denyOnce(Operation.SUBMIT_SQL);
    assertThat(succeeds("download p log.csv -wp true").err()).contains("Tunnel after all");
    assertThat(read("log/log.d1007.csv")).isEqualTo("1007,a,d1007\n1007,b,d1007\n");

    emulator.sql("CREATE TABLE h (id BIGINT, v STRING) PARTITIONED BY (hh BIGINT)");
    emulator.addPartitions("h", IntStream.range(10, 211).mapToObj(hh -> "hh=" + hh).toList());
    emulator.insert("h", "hh=01", List.of(row(1, "a")));
    assertThat(succeeds("download h - -wp true").out()).isEqualTo("1,a,01\n");
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @Test
  void modeSqlReadsEveryLayoutWithoutATableSession() throws IOException {
    emulator.sql("CREATE TABLE h (id BIGINT, v STRING) PARTITIONED BY (ds STRING, hh INT)");
    emulator.insert("h", "ds=x,hh=1", List.of(row(1, "a")));
    emulator.insert("h", "ds=y,hh=02", List.of(row(2, "b"), row(2, "b")));
    String sql = " -o scan.mode=sql";
    assertThat(succeeds("download h all.csv -cn hh,v,ds" + sql).err())
        .containsOnlyOnce("which is billed, because scan.mode=sql");
    assertThat(read("all/all.x.1.csv") + read("all/all.y.02.csv"))
        .isEqualTo("1,a,x\n2,b,y\n2,b,y\n");
    assertThat(emulator.sqlRuns()).hasSize(1);

    assertThat(succeeds("download h few.csv -limit 2 -wp true" + sql).err())
        .containsOnlyOnce("which is billed");
    assertThat(read("few/few.x.1.csv") + read("few/few.y.02.csv")).isEqualTo("1,a,x,1\n2,b,y,2\n");
    assertThat(succeeds("download h/ds=x - -wp true" + sql).out()).isEqualTo("1,a,x,1\n");
    succeeds("unload h/ds=y out -t 2" + sql);
    assertThat(read("out/unload_0_1.csv") + read("out/unload_1_1.csv")).isEqualTo("2,b,2\n2,b,2\n");
    assertThat(tableSessions()).isZero();
  }

  @Test
  void thousandsOfSmallFilesShareOneBlock() throws IOException {
    for (int id = 0; id < 2000; id++) {
      byte[] text = ("id,v\n" + id + ",a\n").getBytes(UTF_8);
      write("in/part-" + id, id % 100 == 0 ? gzip(text) : text);
    }
    succeeds("upload in t -h true");
    assertThat(emulator.count("t")).isEqualTo(2000);
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).hasSize(1);
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSize(1);
  }
}
