package io.maxcompute.connector.common.write.staged;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionedWriteTest extends OnEmulator {
  private static final List<List<Object>> BEFORE = List.of(row(1L, "v1", "a"), row(2L, "v2", "b"));
  private static final List<List<List<Object>>> B_AND_C =
      List.of(List.of(row(3L, "x", "b")), List.of(row(4L, "x", "c")));

  @BeforeEach
  void fillTwoPartitions() {
    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 1));
    EMULATOR.insert("p", "ds=b", Jobs.ids(2, 2));
    nextSecond();
  }

  @ParameterizedTest
  @CsvSource({
    "auto, APPEND, 1 2 3 4", "auto, OVERWRITE_DYNAMIC, 1 3 4", "auto, OVERWRITE, 3 4",
    "direct, APPEND, 1 2 3 4", "direct, OVERWRITE_DYNAMIC, 1 3 4", "direct, OVERWRITE, 3 4"
  })
  void eachModeReplacesWhatItShould(String sinkMode, WriteMode mode, String ids) {
    Jobs.write(connect("sink.mode", sinkMode), "p", mode, B_AND_C);
    assertThat(ids("p")).isEqualTo(ids);
    assertThat(EMULATOR.tables()).containsExactly("p", "pp", "t");
  }

  @ParameterizedTest
  @CsvSource({
    "auto, ds=a, 2, 3 9",
    "direct, ds=a, 2, 3 9",
    "auto, hh=1, c, 2 9",
    "direct, hh=1, c, 2 9"
  })
  void aMixedOverwriteStaysWithinItsFixedValues(
      String sinkMode, String fixed, String dynamic, String ids) {
    EMULATOR.insert("pp", "ds=a,hh=1", Jobs.ids(1, 1));
    EMULATOR.insert("pp", "ds=a,hh=2", Jobs.ids(2, 2));
    EMULATOR.insert("pp", "ds=b,hh=1", Jobs.ids(3, 3));
    nextSecond();
    Jobs.write(
        connect("sink.mode", sinkMode, "partition", fixed),
        "pp",
        WriteMode.OVERWRITE,
        List.of(List.of(row(9L, "x", dynamic))));
    assertThat(ids("pp")).isEqualTo(ids);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void withoutRowsOnlyAStaticOverwriteEmpties(String sinkMode) {
    Jobs.write(
        connect("sink.mode", sinkMode), "p", WriteMode.OVERWRITE_DYNAMIC, List.of(List.of()));
    assertThat(EMULATOR.rows("p")).isEqualTo(BEFORE);
    Jobs.write(connect("sink.mode", sinkMode), "p", WriteMode.OVERWRITE, List.of(List.of()));
    assertThat(EMULATOR.rows("p")).isEmpty();
  }

  @Test
  void aFailedInsertOrBadValuePublishesNothingAndLeavesNoTable() {
    assertThatThrownBy(
            () ->
                Jobs.write(
                    connect(),
                    "p",
                    WriteMode.OVERWRITE,
                    List.of(B_AND_C.get(0), List.of(row(5L, "x", null)))))
        .hasMessageContainingAll("NULL", "column ds");
    on(Operation.SUBMIT_SQL).sql("INSERT").inject(Fault.failSql("out of quota"));
    assertThatThrownBy(() -> Jobs.write(connect(), "p", WriteMode.OVERWRITE, B_AND_C))
        .hasMessageContainingAll("out of quota", "Nothing was published");
    assertThat(EMULATOR.rows("p")).isEqualTo(BEFORE);
    assertThat(EMULATOR.tables()).containsExactly("p", "pp", "t");
  }

  @Test
  void aFailedAppendSaysThatNothingWasPublishedOnlyIfItCannotHaveBegun() {
    Rule conflict =
        on(Operation.SUBMIT_SQL)
            .sql("INSERT")
            .inject(Fault.failSql("ODPS-0110999: a conflicting job"));
    assertThatThrownBy(() -> Jobs.write(connect(), "p", WriteMode.APPEND, B_AND_C))
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContaining("can leave rows behind")
        .hasMessageNotContaining("Nothing was published");

    conflict.remove();
    on(Operation.SUBMIT_SQL)
        .sql("INSERT")
        .inject(Fault.failSql("ODPS-0130013: Authorization exception"));
    assertThatThrownBy(() -> Jobs.write(connect(), "p", WriteMode.APPEND, B_AND_C))
        .hasMessageContaining("Nothing was published");
  }

  @Test
  void anInsertWhoseReplyIsLostIsFoundByNameAndRunsOnce() {
    EMULATOR.behaviour().instanceListingDelay(Duration.ofSeconds(10));
    on(Operation.LIST_INSTANCES)
        .nth(2)
        .inject(Fault.run(() -> EMULATOR.clock().advance(Duration.ofSeconds(11))));
    on(Operation.SUBMIT_SQL).sql("INSERT").inject(Fault.drop().afterApplying());
    Jobs.write(connect(), "p", WriteMode.APPEND, B_AND_C);
    assertThat(ids("p")).isEqualTo("1 2 3 4");
  }

  @Test
  void anInsertThatCannotBeFoundIsUnknownAndKeepsItsRowsUntilTheirLifecycleEnds() {
    on(Operation.SUBMIT_SQL).sql("INSERT").inject(Fault.drop());
    Throwable failure =
        catchThrowable(
            () -> Jobs.write(connect("retry.timeout", "200ms"), "p", WriteMode.APPEND, B_AND_C));
    String staging = EMULATOR.tables().get(3);
    assertThat(failure)
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContainingAll("outcome unknown", staging);

    assertThat(EMULATOR.count(staging)).isEqualTo(2);
    EMULATOR.clock().advance(Duration.ofDays(5));
    assertThat(EMULATOR.tables()).containsExactly("p", "pp", "t");
  }

  @Test
  void leftoversThatCannotBeEmptiedAreNamed() {
    on(Operation.SUBMIT_SQL).sql("TRUNCATE").inject(Fault.failSql("refused"));
    assertThatThrownBy(() -> Jobs.write(connect(), "p", WriteMode.OVERWRITE, B_AND_C))
        .isInstanceOf(PublishedException.class)
        .hasMessageContainingAll("are published", "[ds=a]");
    assertThat(ids("p")).isEqualTo("1 3 4");
  }

  @Test
  void aCommitTakenOverAfterItsInsertEmptiesByWhatWasPublished() {
    MaxCompute service = connect();
    WriteSpec spec = Jobs.spec(service, "p", WriteMode.OVERWRITE);
    BatchWrite write = new BatchWrite(service, spec);
    WriteHandle handle = write.begin(1);
    TaskResult first = Jobs.attempt(service, spec, handle, 0, 0, B_AND_C.get(0));
    // The committer dies here, having got as far as the INSERT.
    new UploadCommit(service, first.uploads().get(0)).commit(Sent.NOTHING);
    service
        .sql()
        .run(StagedInsert.of(spec, List.of(), handle.stagingTable(), Set.of()).get(0).statement());

    write.commit(handle, List.of(Jobs.attempt(service, spec, handle, 0, 1, B_AND_C.get(1))));
    assertThat(ids("p")).isEqualTo("3");
    assertThat(EMULATOR.tables()).containsExactly("p", "pp", "t");
  }

  @Test
  void aTaskThatRunsAgainAfterTheWholeCommitChangesNothing() {
    MaxCompute service = connect();
    WriteSpec spec = Jobs.spec(service, "p", WriteMode.APPEND);
    BatchWrite write = new BatchWrite(service, spec);
    WriteHandle handle = write.begin(1);
    write.commit(handle, List.of(Jobs.attempt(service, spec, handle, 0, 0, B_AND_C.get(0))));

    write.commitAgain(handle, List.of(Jobs.attempt(service, spec, handle, 0, 1, B_AND_C.get(0))));

    assertThat(ids("p")).isEqualTo("1 2 3");
  }

  @Test
  void withoutTheRightToCreateATableTheErrorNamesDirectMode() {
    EMULATOR.behaviour().denyCreateTable(true);
    assertThatThrownBy(() -> Jobs.write(connect(), "p", WriteMode.APPEND, B_AND_C))
        .hasMessageContaining("sink.mode=direct");
  }

  @Test
  void aFailureAmongDirectCommitsListsBothSides() {
    on(Operation.COMMIT_UPLOAD).nth(2).inject(Fault.error(403, "NoPermission"));
    assertThatThrownBy(
            () -> Jobs.write(connect("sink.mode", "direct"), "p", WriteMode.APPEND, B_AND_C))
        .hasMessageContaining("Published: [ds=b]. Unknown: []. Not published: [ds=c].");
    assertThat(ids("p")).isEqualTo("1 2 3");
  }

  @Test
  void twoTasksCannotOverwriteOnePartitionDirectly() {
    assertThatThrownBy(
            () ->
                Jobs.write(
                    connect("sink.mode", "direct"),
                    "p",
                    WriteMode.OVERWRITE_DYNAMIC,
                    List.of(B_AND_C.get(0), B_AND_C.get(0))))
        .hasMessageContaining("several tasks");
    assertThat(EMULATOR.rows("p")).isEqualTo(BEFORE);
  }

  @Test
  void aClusteredTableRefusesAnAppendAndStagesAnOverwrite() {
    EMULATOR.sql("CREATE TABLE c (id BIGINT, v STRING) CLUSTERED BY (id) INTO 4 BUCKETS");
    assertThatThrownBy(() -> Jobs.write(connect(), "c", WriteMode.APPEND, List.of(Jobs.ids(1, 3))))
        .hasMessageContainingAll("Cannot append to demo.c", "Overwrite the table");
    assertThat(EMULATOR.requests(Operation.SUBMIT_SQL, Operation.CREATE_UPLOAD)).isEmpty();

    Jobs.write(connect(), "c", WriteMode.OVERWRITE, List.of(Jobs.ids(1, 3)));
    assertThat(Jobs.read(connect(), "c")).containsExactlyInAnyOrderElementsOf(Jobs.ids(1, 3));
    Jobs.write(connect(), "c", WriteMode.OVERWRITE, List.of(List.of()));
    assertThat(EMULATOR.rows("c")).isEmpty();
  }

  @Test
  void partitionsOfAClusteredTableArePublishedOneByOne() {
    EMULATOR.sql(
        "CREATE TABLE c (id BIGINT, v STRING) PARTITIONED BY (ds STRING) CLUSTERED BY (id) INTO 4 BUCKETS");
    Jobs.write(connect(), "c", WriteMode.OVERWRITE, B_AND_C);
    assertThat(EMULATOR.rows("c")).containsExactly(row(3L, "x", "b"), row(4L, "x", "c"));

    on(Operation.SUBMIT_SQL).sql("INSERT").nth(2).inject(Fault.failSql("refused"));
    assertThatThrownBy(
            () ->
                Jobs.write(
                    connect(),
                    "c",
                    WriteMode.OVERWRITE,
                    List.of(List.of(row(5L, "x", "b"), row(6L, "x", "c")))))
        .hasMessageContaining("Published: [ds=b]. Unknown: []. Not published: [ds=c].");
    assertThat(ids("c")).isEqualTo("4 5");
  }

  @Test
  void aStagedWriteKeepsADecimalWiderThan38Digits() {
    EMULATOR.sql("CREATE TABLE w (d DECIMAL) PARTITIONED BY (ds STRING)");
    BigDecimal wide = new BigDecimal("123456789012345678901234567890.123456789012345678");
    Jobs.write(connect(), "w", WriteMode.APPEND, List.of(List.of(row(wide, "a b:_$#.!@-"))));
    assertThat(EMULATOR.rows("w")).containsExactly(row(wide, "a b:_$#.!@-"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void aYearIsBackfilledRoundRobinUnderOneSmallBudget(String sinkMode) {
    EMULATOR.limits().throttlingMovesClock(true);
    List<List<Object>> rows =
        LongStream.range(0, 3 * 365).mapToObj(id -> row(id, "v" + id, "d" + id % 365)).toList();
    Jobs.write(
        connect("sink.mode", sinkMode, "sink.buffer-size", "64KB"),
        "p",
        WriteMode.OVERWRITE,
        List.of(rows));
    assertThat(new HashSet<>(EMULATOR.rows("p"))).isEqualTo(new HashSet<>(rows));
    assertThat(EMULATOR.count("p")).isEqualTo(rows.size());
  }
}
