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

/** Partition values are compared by their key's type, and done markers are no data. */
class PartitionValueTest extends CommandTest {
  private static final String KEYED_BY_HOUR =
      "CREATE TABLE kh (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (hh INT) TBLPROPERTIES ('transactional'='true')";

  @BeforeEach
  void prepare() throws IOException {
    emulator.sql("CREATE TABLE h (id BIGINT, v STRING) PARTITIONED BY (hh INT)");
    emulator.insert("h", "hh=01", List.of(row(1, "old")));
    write("a", "2,new\n");
    write("keyed", "2,new,001\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a h/hh=1", "keyed h"})
  void partitionStoredWithALeadingZeroExistsAndIsReplaced(String arguments) {
    succeeds("upload " + arguments);
    assertThat(rows("h")).containsExactly("[1, old, 1]", "[2, new, 1]");
    assertThat(succeeds("download h/hh=1 -").out().lines())
        .containsExactlyInAnyOrder("1,old", "2,new");
    succeeds("upload " + arguments + " -ow true");
    assertThat(rows("h")).containsExactly("[2, new, 1]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a kh/hh=1", "keyed kh"})
  void upsertReplacesTheRowOfThatPartition(String arguments) {
    emulator.sql(KEYED_BY_HOUR);
    emulator.insert("kh", "hh=01", List.of(row(2, "old")));
    succeeds("upsert " + arguments);
    assertThat(rows("kh")).containsExactly("[2, new, 1]");
    assertThat(succeeds("download kh/hh=001 -").out()).isEqualTo("2,new\n");
  }

  @Test
  void valueThatWasWrittenCanBeReadUnderTheSameText() throws IOException {
    succeeds("upload a h/hh=007 -acp true");
    succeeds("download h/hh=007 b");
    assertThat(read("b")).isEqualTo("2,new\n");
    succeeds("unload h/hh=1 out");
    assertThat(read("out/unload_0_1.csv")).isEqualTo("1,old\n");
  }

  @Test
  void twoSpellingsThatAreReadThroughSqlGiveEachRowOnce() throws IOException {
    emulator.sql(KEYED_BY_HOUR);
    emulator.insert("kh", "hh=01", List.of(row(1, "a")));
    emulator.insert("kh", "hh=1", List.of(row(2, "b")));
    succeeds("download kh all.csv");
    assertThat(list("all")).containsExactly("all.01.csv");
    assertThat(read("all/all.01.csv").lines()).containsExactlyInAnyOrder("1,a", "2,b");
  }

  @Test
  void textKeyKeepsItsLeadingZero() {
    emulator.addPartitions("p", List.of("ds=01"));
    assertThat(fails("upload a p/ds=1")).contains("does not exist");
  }

  @Test
  void doneMarkerGetsNeitherAFileNorASession() throws IOException {
    succeeds("upload a p/ds=x -acp true -o sink.done-marker=true");
    assertThat(emulator.partitions("p")).containsExactly("ds=x", "ds=x.done");
    succeeds("download p one.csv");
    assertThat(read("one.csv")).isEqualTo("2,new\n");
    succeeds("upload a p/ds=y -acp true -o sink.done-marker=true");
    emulator.clearRequests();
    succeeds("download p all.csv");
    succeeds("unload p out");
    assertThat(list("all")).containsExactly("all.x.csv", "all.y.csv");
    assertThat(emulator.requests(Operation.CREATE_DOWNLOAD)).hasSize(4);
  }
}
