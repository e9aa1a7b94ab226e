package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryTest extends CommandTest {
  private static final String SESSIONS = ".maxcompute/tunnel/sessions/";

  @Test
  void purgeRemovesOnlyWhatIsOlderThanTheDaysGiven() throws IOException {
    write("a", "1,a\n");
    emulator.faults().on(Operation.WRITE_BLOCK).once().inject(Fault.error(403, "AccessDenied"));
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
  void descriptionOfTheFirstVersionResumes() throws IOException {
    Path file = write("a", "1|a\n");
    write(
        SESSIONS + "202601010000000123abcd/session.properties",
        """
        version=1
        created=2026-01-01T00\\:00\\:00Z
        updated=2026-01-01T00\\:00\\:01Z
        status=running
        verb=upload
        command=upload a t -fd |
        table=t
        attempt=0
        resumable=true
        block-bytes=8388608
        commit-blocks=
        columns=(id BIGINT, v STRING)
        flag.field-delimiter=|
        flag.time-zone=UTC
        option.project=demo
        path="""
            + file);
    assertThat(succeeds("show history").err())
        .isEqualTo("202601010000000123abcd\tfailed\t'upload a t -fd |'\n");
    succeeds("resume");
    assertThat(rows("t")).containsExactly("[1, a]");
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
