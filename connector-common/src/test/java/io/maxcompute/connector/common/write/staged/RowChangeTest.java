package io.maxcompute.connector.common.write.staged;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.NotPublishedException;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.statement.KeylessChange;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules of UPDATE, DELETE and MERGE on a Delta table. */
class RowChangeTest extends OnEmulator {
  private final MaxCompute service = connect();

  @BeforeEach
  void createTable() {
    EMULATOR.sql(
        """
        CREATE TABLE d (id BIGINT NOT NULL, v STRING, w STRING, PRIMARY KEY (id)) PARTITIONED BY (hh INT)
        TBLPROPERTIES ('transactional'='true')""");
    EMULATOR.insert("d", "hh=1", List.of(List.of(1, "a", "w1"), List.of(2, "b", "w2")));
  }

  /** Each change is {@code old>new}, with a key such as {@code 1@2} for id 1 in hh=2, or none. */
  private void change(String changes, Runnable beforeCommit) {
    WriteSpec append = Jobs.spec(service, "d", WriteMode.APPEND);
    RowChange change = RowChange.of(append.table(), List.of("id", "v"), true);
    BatchWrite write = new BatchWrite(service, append.changing(change));
    WriteHandle handle = write.begin(1, 1 << 20);
    try (TaskWriter writer = write.openTask(handle, 0, 0, Jobs.SPOOL)) {
      for (String each : changes.split(" ")) {
        String[] from = (each.split(">", -1)[0] + "@1").split("@");
        String[] to = (each.split(">", -1)[1] + "@1").split("@");
        BatchBuilder row =
            from[0].isEmpty()
                ? writer.beginRow(List.of(to[1]))
                : to[0].isEmpty()
                    ? writer.beginDelete(List.of(from[1]))
                    : writer.beginUpdate(List.of(from[1]), List.of(to[1]));
        if (!from[0].isEmpty()) {
          row.column(change.oldKeyPositions()[0]).writeLong(Long.parseLong(from[0]));
        }
        if (!to[0].isEmpty()) {
          row.column(0).writeLong(Long.parseLong(to[0]));
          row.column(1).writeString("new");
        }
        writer.endRow();
      }
      List<TaskResult> results = List.of(writer.finish());
      beforeCommit.run();
      write.commit(handle, results);
      write.commitAgain(handle, results);
    }
  }

  private static String rows() {
    return EMULATOR.rows("d").stream()
        .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining(",")))
        .sorted()
        .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1>1 2> >3@2 | 1,new,w1,1 3,new,null,2
          1>2 2>1     | 1,new,w2,1 2,new,w1,1
          1>1@2       | 1,new,w1,2 2,b,w2,1
          1> >1       | 1,new,null,1 2,b,w2,1
          1> 1>       | 2,b,w2,1
          """)
  void eachKeyEndsWithTheRowThatTakesIt(String changes, String expected) {
    change(changes, () -> {});

    assertThat(rows()).isEqualTo(expected);
    assertThat(EMULATOR.tables()).noneMatch(name -> name.startsWith("tmp"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1>2     | two rows would have the key id=2, hh=1
          1>3 2>3 | two rows would have the key id=3, hh=1
          1> >2   | two rows would have the key id=2, hh=1
          1> 7>7  | no longer has the row with the key id=7, hh=1
          """)
  void aBadKeyChangesNothing(String changes, String reason) {
    assertThatThrownBy(() -> change(changes, () -> {}))
        .isInstanceOf(NotPublishedException.class)
        .hasMessageContaining(reason);
    assertThat(rows()).isEqualTo("1,a,w1,1 2,b,w2,1");
  }

  @Test
  void aMovedRowKeepsWhatOthersHaveChangedSinceItWasRead() {
    change(
        "1>5",
        () ->
            EMULATOR.sql(
                "ALTER TABLE d ADD COLUMNS (x STRING); UPDATE d SET w = 'theirs', x = 'x'"));

    assertThat(rows()).isEqualTo("2,b,theirs,x,1 5,new,theirs,x,1");
  }

  @Test
  void aPartitionIsNotSplitIntoTwoSpellings() {
    EMULATOR.insert("d", "hh=02", List.of(List.of(1, "a", "w")));

    assertThatThrownBy(() -> change(">3@2", () -> {}))
        .hasMessageContaining("[hh=2] beside [hh=02]");
  }

  @Test
  void aTableWithoutAKeyTakesOnlyWhatMeansTheSameInSql() {
    EMULATOR.sql("CREATE TABLE x (n INT, v STRING) TBLPROPERTIES ('transactional'='true')");
    EMULATOR.insert("x", List.of(List.of(1, "a"), List.of(Integer.MAX_VALUE, "b")));
    TableInfo table = Jobs.spec(service, "x", WriteMode.APPEND).table();
    Map<String, KeylessChange.Value> next = Map.of("n", new KeylessChange.Shifted("n", 1));
    Filter isA = new Filter.Comparison("v", Filter.Operator.EQUAL, "a");

    KeylessChange.update(table, next, isA).orElseThrow().run(service);
    assertThatThrownBy(
            () -> KeylessChange.update(table, next, Filter.ALL).orElseThrow().run(service))
        .hasMessageContaining("overflow");

    assertThat(ids("x")).isEqualTo("2 " + Integer.MAX_VALUE);
    Filter padded = new Filter.Comparison("v", Filter.Operator.EQUAL, "a ");
    assertThat(KeylessChange.delete(table, new Filter.And(List.of(isA, padded)))).isEmpty();
    assertThat(KeylessChange.delete(table, new Filter.Not(new Filter.Opaque()))).isEmpty();
  }
}
