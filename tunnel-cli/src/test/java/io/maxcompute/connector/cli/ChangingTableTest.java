package io.maxcompute.connector.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that others change while a transfer is under way. */
class ChangingTableTest extends CommandTest {
  private static final String SWAP = "DROP TABLE s; CREATE TABLE s (b STRING, a STRING)";
  private static final String BY_DAY = " PARTITIONED BY (ds STRING)";

  @ParameterizedTest
  @CsvSource({"a s/ds=x, WRITE_BLOCK", "keyed s, CREATE_UPLOAD"})
  void reorderedColumnsAreNeverFilledByPosition(String arguments, Operation moment)
      throws IOException {
    emulator.sql("CREATE TABLE s (a STRING, b STRING)" + BY_DAY);
    write("a", "first,second\n");
    write("keyed", "first,second,x\n");
    change(moment, SWAP + BY_DAY + "; ALTER TABLE s ADD PARTITION (ds='x')");
    fails("upload " + arguments + " -acp true");
    assertThat(fails("resume")).contains("the table had the columns");
    assertThat(emulator.count("s")).isZero();
  }

  @Test
  void upsertRefusesReorderedColumns() throws IOException {
    String keyed = ", PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')";
    emulator.sql("CREATE TABLE s (id BIGINT NOT NULL, a STRING, b STRING" + keyed);
    write("a", "1,first,second\n");
    change(
        Operation.CREATE_UPSERT,
        "DROP TABLE s; CREATE TABLE s (id BIGINT NOT NULL, b STRING, a STRING" + keyed);
    fails("upsert a s");
    assertThat(fails("resume")).contains("the table had the columns");
    assertThat(emulator.count("s")).isZero();
  }

  @Test
  void resumeRemembersTheColumnsOfARunThatSentNothing() throws IOException {
    emulator.sql("CREATE TABLE s (a STRING, b STRING)" + BY_DAY);
    write("a", "first,second\n");
    assertThat(fails("upload a s/ds=x")).contains("does not exist");
    emulator.sql(SWAP + BY_DAY + "; ALTER TABLE s ADD PARTITION (ds='x')");
    assertThat(fails("resume")).contains("the table had the columns");
  }

  @Test
  void resumeDoesNotMoveToAnotherProject() throws IOException {
    emulator.createProject("other");
    emulator.sql("CREATE TABLE other.t (id BIGINT, v STRING)");
    write("a", "1,a\n");
    failsAt(Operation.WRITE_BLOCK, "upload a t");
    assertThat(fails("resume --project other")).contains("'demo'", "'other'");
    assertThat(emulator.count("t") + emulator.count("other.t")).isZero();
  }

  private static void change(Operation moment, String sql) {
    on(moment).once().inject(Fault.run(() -> emulator.sql(sql)));
  }
}
