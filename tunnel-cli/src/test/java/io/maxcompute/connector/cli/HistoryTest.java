package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryTest extends CommandTest {

  @Test
  void purgeRemovesOnlyWhatIsOlderThanTheDaysGiven() throws IOException {
    write("a", "1,a\n");
    denyOnce(Operation.WRITE_BLOCK);
    String resumable = tunnel("upload a t").sessionId();
    age(resumable, Duration.ofHours(1));
    String tenDays = age(succeeds("download t out").sessionId(), Duration.ofDays(10));
    String fortyDays = age(succeeds("download t out").sessionId(), Duration.ofDays(40));
    write(SESSIONS + "notes/mine", "not a session");
    assertThat(succeeds("s h").err().lines().map(line -> line.substring(0, line.indexOf('\t'))))
        .containsExactly(resumable, tenDays, fortyDays);

    assertThat(succeeds("purge 999999999999").out()).isEmpty();
    assertThat(succeeds("purge 30").out()).isEqualTo(fortyDays + "\n");
    assertThat(succeeds("p").out()).isEqualTo(tenDays + "\n");
    assertThat(list(SESSIONS)).containsExactly(resumable, "notes");
    succeeds("resume");
    assertThat(emulator.count("t")).isOne();
  }

  @Test
  void sessionOfALaterReleaseIsRefusedAndLeftAlone() throws IOException {
    String id = succeeds("download t out").sessionId();
    String file = SESSIONS + id + "/session.properties";
    write(file, read(file).replace("version=1", "version=2"));
    assertThat(fails("resume " + id)).contains("format version 2");
    assertThat(succeeds("purge 0").err()).contains("format version 2");
    assertThat(list(SESSIONS)).containsExactly(id);
  }

  @Test
  void logHasOneLineForEachPlanAndCommitAndTheScreenDoesNot() throws IOException {
    write("a", "1,a\n2,b\n");

    assertThat(succeeds("upload a t").err()).doesNotContain("Committed the write");
    assertThat(succeeds("show log").out())
        .containsOnlyOnce("Committed the write to demo.t")
        .contains("rows=2");

    assertThat(succeeds("download t out").err()).doesNotContain("Planned the read");
    assertThat(succeeds("show log").out())
        .containsOnlyOnce("Planned the read of demo.t")
        .contains("rows=2");
  }

  @Test
  void overwriteThatBeganOverTunnelIsNotCommittedToATransactionalTable() throws IOException {
    emulator.sql("CREATE TABLE x (id BIGINT, v STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("x", List.of(row(9, "old")));
    write("a", "1,a\n");
    String file = SESSIONS + failsAt(Operation.WRITE_BLOCK, "upload a x") + "/session.properties";
    write(file, read(file) + "flag.overwrite=true\n");
    assertThat(fails("resume")).contains("sink.mode=staged");
    succeeds("resume -o sink.mode=staged");
    assertThat(rows("x")).containsExactly("[1, a]");
  }

  private String age(String id, Duration age) throws IOException {
    String file = SESSIONS + id + "/session.properties";
    write(
        file, read(file).replaceAll("(?m)^(created|updated)=.*", "$1=" + Instant.now().minus(age)));
    return id;
  }
}
