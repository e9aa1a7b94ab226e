package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DownloadTest extends CommandTest {
  @BeforeEach
  void fill() {
    emulator.insert("t", List.of(row(1, "a"), row(2, "b"), row(3, "c")));
    emulator.insert("p", "ds=1.5", List.of(row(1, "a"), row(2, "b")));
    emulator.insert("p", "ds=2:0", List.of(row(3, "c"), row(4, "d")));
    emulator.addPartitions("p", List.of("ds=3"));
  }

  @Test
  void threadsWriteEqualRangesEmptyOnesIncluded() throws IOException {
    assertThat(succeeds("d t out/log.txt -t 4 -h true -time true").err())
        .contains("total lines: 3", "file [3]", "network time");
    assertThat(list("out/log")).containsExactly("log_0.txt", "log_1.txt", "log_2.txt", "log_3.txt");
    assertThat(read("out/log/log_2.txt")).isEqualTo("id,v\n3,c\n");
    assertThat(read("out/log/log_3.txt")).isEqualTo("id,v\n");
  }

  @Test
  void eachPartitionGetsAFile() throws IOException {
    succeeds("download p ~/out/log.txt -h true -wp true");
    assertThat(list("out/log")).containsExactly("log.1,5.txt", "log.2;0.txt", "log.3.txt");
    assertThat(read("out/log/log.2;0.txt")).isEqualTo("id,v,ds\n3,c,2:0\n4,d,2:0\n");
    succeeds("download p/ds=1.5 out/one.txt");
    assertThat(read("out/one.txt")).isEqualTo("1,a\n2,b\n");
  }

  @Test
  void limitIsTotalledOverPartitions() throws IOException {
    succeeds("download p log.txt -limit 3");
    assertThat(list("log")).containsExactly("log.1,5.txt", "log.2;0.txt");
    assertThat(read("log/log.2;0.txt")).isEqualTo("3,c\n");
    assertThat(succeeds("download p - -limit 3 -h true").out()).isEqualTo("id,v\n1,a\n2,b\n3,c\n");
  }

  @Test
  void columnsComeInTheOrderAsked() {
    assertThat(succeeds("download t - -cn V,id -limit 1").out()).isEqualTo("a,1\n");
    assertThat(succeeds("download t - -ci 1,0,1 -limit 1").out()).isEqualTo("a,1,a\n");
    assertThat(succeeds("download p - -cn ds").out()).isEqualTo("1.5\n1.5\n2:0\n2:0\n");
    assertThat(succeeds("download t - -fd", "", "-rd", "").out()).isEqualTo("1a2b3c");
    assertThat(fails("download t - -ci 2")).contains("from 0 to 1");
    assertThat(fails("download t - -cn w")).contains("its columns are [id, v]");
    assertThat(fails("download t - -cn v -ci 0")).contains("exclude each other");
  }

  @Test
  void viewAndInstanceAreRead() {
    emulator.sql("CREATE VIEW big AS SELECT v FROM t WHERE id > 1");
    assertThat(succeeds("download big -").out().lines()).containsExactlyInAnyOrder("b", "c");
    assertThat(fails("download big/ds=1 -")).contains("not partitioned");
    Instance instance =
        MaxCompute.connect(Settings.of(emulator.options()))
            .sql()
            .query("SELECT id FROM t ORDER BY id DESC");
    assertThat(succeeds("download instance://" + instance.id() + " -").out())
        .isEqualTo("3\n2\n1\n");
    succeeds("unload instance://demo/" + instance.id() + " out");
    assertThat(home.resolve("out/unload_0_1.csv")).hasContent("3\n2\n1\n");
  }

  @Test
  void failedListingOrPartitionLeavesNoFileUnderItsFinalName() throws IOException {
    emulator.behaviour().partitionPageSize(1);
    Rule listing = on(Operation.LIST_PARTITIONS).skip(1).inject(DENIED);
    assertThat(fails("download p log.txt")).contains("list the partitions");
    assertThat(home.resolve("log")).doesNotExist();
    listing.remove();

    on(Operation.READ).when(read -> read.partition().contains("2:0")).once().inject(DENIED);
    Result failed = tunnel("download p log.txt -t 1");
    assertThat(failed.exit()).isOne();
    assertThat(list("log")).isNotEmpty().allMatch(name -> name.endsWith(".tunnel-part"));
    emulator.clearRequests();
    succeeds("resume " + failed.sessionId());
    assertThat(list("log")).containsExactly("log.1,5.txt", "log.2;0.txt", "log.3.txt");
    assertThat(emulator.requests(Operation.READ)).hasSize(1);
  }

  @Test
  void cutStreamIsReadOnAndAnEmptyOneFails() {
    on(Operation.READ).once().inject(Fault.drop().afterRows(2));
    assertThat(succeeds("download t -").out()).isEqualTo("1,a\n2,b\n3,c\n");
    on(Operation.READ).inject(Fault.emptyOk());
    assertThat(failsImpatiently("download t -")).contains("3 rows expected and 0 received");
  }

  @Test
  void linkIsFollowedAndAFolderIsRefused() throws IOException {
    Files.createSymbolicLink(home.resolve("link"), write("real", "old"));
    succeeds("download t link -limit 1");
    assertThat(read("real")).isEqualTo("1,a\n");
    assertThat(home.resolve("link")).isSymbolicLink();
    assertThat(fails("download t .")).contains("is a folder");
  }

  @Test
  void terminalGetsABarInsteadOfSteps() {
    assertThat(succeeds("download t out").err()).contains("file [0]").doesNotContain("\r");
    terminal = true;
    assertThat(succeeds("download t out").err())
        .containsPattern("\rdownload \\[#+] 100%, [\\d,]+ records/s, 0:00 left")
        .doesNotContain("file [0]")
        .endsWith("download OK\n");
  }
}
