package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TimeTravelTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  @BeforeEach
  void makeFourVersions() {
    emulator.sql(
        "CREATE TABLE k (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.sql("INSERT INTO k PARTITION (ds) VALUES (1, 'old', 'a'), (2, 'old', 'b')");
    emulator.clock().advance(Duration.ofHours(2));
    emulator.insert("k", "ds=a", List.of(row(1, "new")));
    emulator.sql("ALTER TABLE k DROP PARTITION (ds='b')");
  }

  @Test
  void eachStatementMakesOneVersion() {
    assertThat(emulator.sql("SELECT get_latest_version('k')")).containsExactly(row(4L));
    assertThat(emulator.sql("SELECT v FROM k VERSION AS OF 1")).isEmpty();
    assertThat(emulator.sql("SELECT v FROM k VERSION AS OF 3"))
        .containsExactly(row("new"), row("old"));
    assertThat(emulator.sql("SELECT v FROM k VERSION AS OF 4")).containsExactly(row("new"));
    assertThat(emulator.sql("SELECT id FROM k VERSION AS OF 2 x WHERE x.ds = 'b'"))
        .containsExactly(row(2L));
    assertThat(emulator.sql("SELECT k.v, n.v FROM k VERSION AS OF 2 JOIN k n ON k.id = n.id"))
        .containsExactly(row("old", "new"));
  }

  @Test
  void aTimeIsInTheSessionsZone() {
    String between =
        emulator.clock().now().minusSeconds(3600).toString().substring(0, 19).replace('T', ' ');
    String select = "SELECT v FROM k TIMESTAMP AS OF '" + between + "'";

    assertThat(emulator.sql(select)).containsExactly(row("old"), row("old"));
    assertThatThrownBy(() -> emulator.sql("SET odps.sql.timezone=Asia/Shanghai; " + select))
        .hasMessageContaining("did not exist");
  }

  @Test
  void refusesWhatItDoesNotKeep() {
    emulator.sql(
        "CREATE TABLE t (id BIGINT); ALTER TABLE k SET TBLPROPERTIES ('acid.data.retain.hours'='1')");

    assertThatThrownBy(() -> emulator.sql("SELECT * FROM t VERSION AS OF 1"))
        .hasMessageContaining("needs a Delta table");
    assertThatThrownBy(() -> emulator.sql("SELECT * FROM k VERSION AS OF 5"))
        .hasMessageContaining("latest is 4");
    assertThatThrownBy(() -> emulator.sql("SELECT * FROM k VERSION AS OF 2"))
        .hasMessageContaining("retain.hours");
    emulator.sql("ALTER TABLE k DROP COLUMNS v");
    assertThatThrownBy(() -> emulator.sql("SELECT * FROM k VERSION AS OF 4"))
        .hasMessageContaining("dropped since");
    assertThat(emulator.sql("SELECT * FROM k VERSION AS OF 5")).containsExactly(row(1L, "a"));
  }
}
