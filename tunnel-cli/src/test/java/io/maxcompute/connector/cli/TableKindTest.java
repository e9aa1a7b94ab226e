package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that Tunnel treats in ways of their own. */
class TableKindTest extends CommandTest {
  private static final String TRANSACTIONAL =
      "CREATE TABLE x (id BIGINT, v STRING) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')";

  @BeforeEach
  void writeFiles() throws IOException {
    write("a", "1,a\n2,b\n");
    write("keyed", "1,a,x\n2,b,y\n");
  }

  @Test
  void clusteredTableIsOnlyOverwritten() {
    emulator.sql("CREATE TABLE c (id BIGINT, v STRING) CLUSTERED BY (id) INTO 4 BUCKETS");
    emulator.insert("c", List.of(row(9, "old")));
    assertThat(fails("upload a c")).contains("clustered", "-ow true");
    assertThat(emulator.requests(Operation.CREATE_UPLOAD, Operation.SUBMIT_SQL)).isEmpty();
    succeeds("upload a c -bs 4B -ow true");
    assertThat(succeeds("download c -").out().lines()).containsExactlyInAnyOrder("1,a", "2,b");
    assertThat(emulator.tables()).containsExactly("c", "p", "t");
  }

  @Test
  void overwriteOfATransactionalTableLeavesNoOldRow() throws IOException {
    emulator.sql(TRANSACTIONAL);
    emulator.insert("x", "ds=x", List.of(row(9, "old")));
    succeeds("upload a x/ds=x");
    assertThat(emulator.sqlRuns()).noneMatch(job -> job.sql().contains("INSERT"));
    assertThat(fails("upload a x/ds=x -ow true -o sink.mode=direct")).contains("sink.mode");
    assertThat(emulator.count("x")).isEqualTo(3);
    succeeds("upload a x/ds=x -ow true");
    assertThat(rows("x")).containsExactly("[1, a, x]", "[2, b, x]");
    write("empty", "");
    succeeds("upload empty x/ds=x -ow true --allow-empty");
    assertThat(emulator.count("x")).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void transactionalTableIsReadThroughSqlOnlyOnARefusal(boolean refused) throws IOException {
    emulator.sql(TRANSACTIONAL);
    emulator.insert("x", "ds=x", List.of(row(1, "a")));
    emulator.insert("x", "ds=y", List.of(row(2, "b")));
    emulator.behaviour().refuseTransactionalDownloads(refused);
    succeeds("download x all.csv -wp true");
    assertThat(read("all/all.x.csv") + read("all/all.y.csv")).isEqualTo("1,a,x\n2,b,y\n");
    assertThat(succeeds("download x/ds=y -").out()).isEqualTo("2,b\n");
    succeeds("unload x out -t 1");
    assertThat(read("out/unload_0_1.csv").lines()).containsExactlyInAnyOrder("1,a,x", "2,b,y");
    assertThat(emulator.sqlRuns().isEmpty()).isEqualTo(!refused);
  }

  @Test
  void textInAnIntegerKeyFailsOnlyWhatReadsIt() throws IOException {
    emulator.sql("CREATE TABLE h (id BIGINT, v STRING) PARTITIONED BY (hh BIGINT)");
    emulator.insert("h", "hh=late", List.of(row(9, "late")));
    succeeds("upload a h/hh=1 -acp true");
    write("more", "3,c,1\n");
    succeeds("upload more h -ow true");
    assertThat(succeeds("download h/hh=1 -").out()).isEqualTo("3,c\n");
    succeeds("download h all.csv");
    assertThat(read("all/all.late.csv")).isEqualTo("9,late\n");
    assertThat(succeeds("download h/hh=late - -wp true").out()).isEqualTo("9,late,late\n");
  }
}
