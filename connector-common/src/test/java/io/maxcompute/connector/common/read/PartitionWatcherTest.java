package io.maxcompute.connector.common.read;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.store.Behaviour;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionWatcherTest extends OnEmulator {
  private TakenPartitions taken = TakenPartitions.NONE;

  @Test
  void aPartitionIsReadOnceItHasRowsAndHasBeenQuiet() {
    EMULATOR.addPartitions("p", List.of("ds=b"));
    later();
    assertThat(take()).isEmpty();
    EMULATOR.insert("p", "ds=b", Jobs.ids(1, 3));
    assertThat(take()).isEmpty();
    later();
    assertThat(take()).containsExactly("ds=b");
    EMULATOR.insert("p", "ds=a", Jobs.ids(4, 4));
    later();
    assertThat(take()).containsExactly("ds=a");
    assertThat(take()).isEmpty();
  }

  @Test
  void aMarkerLeftByAWriteMakesItReadyAtOnce() {
    EMULATOR.insert("p", "ds=unmarked", Jobs.ids(1, 1));
    later();
    Jobs.write(
        connect("sink.done-marker", "true"),
        "p",
        WriteMode.APPEND,
        List.of(List.of(row(1L, "x", "a"), row(2L, "x", "b"))));
    assertThat(take("scan.partition-ready", "marker", "scan.start-partition", "ds=b"))
        .containsExactly("ds=b");
    later();
    assertThat(take("scan.partition-ready", "marker", "partition", "ds=a")).containsExactly("ds=a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWriteWhoseMarkerWouldNotFitItsKeyPublishesNothing(boolean fixed) {
    EMULATOR.sql("CREATE TABLE days (id BIGINT) PARTITIONED BY (ds VARCHAR(8))");
    MaxCompute service =
        fixed
            ? connect("sink.done-marker", "true", "partition", "ds=20260101")
            : connect("sink.done-marker", "true");
    List<Object> row = fixed ? row(1L) : row(1L, "20260101");

    assertThatThrownBy(() -> Jobs.write(service, "days", WriteMode.APPEND, List.of(List.of(row))))
        .hasMessageContainingAll("20260101.done", "VARCHAR(8)", "'sink.done-marker'");
    assertThat(EMULATOR.count("days")).isZero();
  }

  @Test
  void rowsThatArriveLateStopTheStreamUnlessSkipped() {
    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 3));
    EMULATOR.addPartitions("p", List.of("ds=a.done"));
    assertThat(take()).containsExactly("ds=a");
    // Its change time has not settled when the stream looks, and a last run looks only once.
    EMULATOR.insert("p", "ds=a", Jobs.ids(4, 5));
    assertThatThrownBy(this::take).hasMessageContainingAll("ds=a", "had 3 rows", "has 5 now");
    assertThat(take("scan.late-rows", "skip")).isEmpty();

    assertThat(take()).as("a change that was skipped stays skipped").isEmpty();
    later();
    EMULATOR.insert("p", "ds=a", Jobs.ids(6, 6));
    assertThatThrownBy(this::take).hasMessageContaining("has 6 now");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aChangeThatKeepsTheCountStopsTheStreamToo(boolean keyed) {
    if (keyed) {
      EMULATOR.sql(
          "DROP TABLE p; CREATE TABLE p (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    }
    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 1));
    EMULATOR.addPartitions("p", List.of("ds=a.done"));
    assertThat(take()).containsExactly("ds=a");

    EMULATOR.overwrite("p", "ds=a", List.of(row(1L, "updated")));
    later();

    assertThatThrownBy(this::take)
        .hasMessageContainingAll("ds=a has changed", "scan.late-rows=skip");
  }

  @ParameterizedTest
  @CsvSource({"false, 0", "true, 2"})
  void aBacklogThatIsPolledAgainCostsNoMoreSessions(boolean sizesLag, int sessions) {
    if (sizesLag) {
      EMULATOR.behaviour().statistics(Behaviour.Statistics.LAGGING);
    }
    List.of("0", "a", "b", "c").forEach(ds -> EMULATOR.insert("p", "ds=" + ds, Jobs.ids(1, 1)));
    later();
    PartitionWatcher watcher = new PartitionWatcher(connect(), Jobs.relation(connect(), "p"));

    Predicate<PartitionSpec> wanted = partition -> !partition.value("ds").equals("0");
    watcher.poll(TakenPartitions.NONE, wanted, 2);

    assertThat(watcher.poll(TakenPartitions.NONE, wanted, 2))
        .extracting(ready -> ready.partition().value("ds"))
        .containsExactly("a", "b");
    assertThat(EMULATOR.requests(Operation.CREATE_DOWNLOAD)).hasSize(sessions);
  }

  @Test
  void aPartitionWithRowsIsNoMarker() {
    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 1));
    EMULATOR.insert("p", "ds=a.done", Jobs.ids(2, 2));
    later();

    assertThat(take("scan.partition-ready", "marker")).isEmpty();
    assertThat(take()).containsExactly("ds=a", "ds=a.done");
  }

  @ParameterizedTest
  @CsvSource({"scan.mode, sql", "storage.quota, pay-as-you-go"})
  void twoSpellingsOfAValueAreReadOnlyOverTunnel(String option, String value) {
    EMULATOR.sql("DROP TABLE p; CREATE TABLE p (id BIGINT, v STRING) PARTITIONED BY (hh INT)");
    EMULATOR.insert("p", "hh=01", Jobs.ids(1, 1));
    EMULATOR.insert("p", "hh=1", Jobs.ids(2, 2));
    later();

    assertThatThrownBy(() -> take(option, value))
        .hasMessageContainingAll("[hh=01; hh=1]", "scan.mode=tunnel");
    assertThat(take()).containsExactly("hh=01", "hh=1");
    assertThat(taken.recent()).allMatch(each -> each.rows() == 1);
  }

  @Test
  void theStateOfDailyPartitionsStopsGrowing() {
    List<Integer> sizes = new ArrayList<>();
    for (int day = 0; day < 10; day++) {
      String name = "ds=" + LocalDate.of(2026, 2, 24).plusDays(day);
      EMULATOR.insert("p", name, Jobs.ids(1, 1));
      // Not 24 hours, which would put a partition on the very second at which it becomes old.
      EMULATOR.clock().advance(Duration.ofHours(25));
      assertThat(take()).containsExactly(name);
      sizes.add(taken.toBytes().length);
    }

    assertThat(sizes.subList(3, 10)).containsOnly(sizes.get(3));
  }

  @Test
  void oldPartitionsAreStillKnownOneByOne() {
    List.of("20260101", "20260103").forEach(ds -> EMULATOR.insert("p", "ds=" + ds, Jobs.ids(1, 1)));
    EMULATOR.addPartitions("p", List.of("ds=20260102"));
    EMULATOR.clock().advance(Duration.ofDays(3));
    assertThat(take()).containsExactly("ds=20260101", "ds=20260103");
    assertThat(taken.recent()).isEmpty();

    EMULATOR.insert("p", "ds=20260102", Jobs.ids(2, 2));
    later();
    assertThat(take()).containsExactly("ds=20260102");

    // The stream is down while one is dropped and loaded again, and for days after that.
    EMULATOR.sql("ALTER TABLE p DROP PARTITION (ds='20260101')");
    assertThat(take()).isEmpty();
    EMULATOR.insert("p", "ds=20260101", Jobs.ids(1, 1));
    EMULATOR.clock().advance(Duration.ofDays(5));
    assertThatThrownBy(this::take)
        .hasMessageContainingAll("ds=20260101 has changed", "after the stream read it");
    assertThat(take("scan.late-rows", "skip")).isEmpty();

    EMULATOR.insert("p", "ds=20260103", Jobs.ids(2, 2));
    assertThat(take("scan.late-rows", "skip")).isEmpty();
    assertThat(take()).isEmpty();
  }

  private static void later() {
    EMULATOR.clock().advance(Duration.ofMinutes(6));
  }

  /** One round of a watcher that was just restored from its stored form. */
  private List<String> take(String... options) {
    MaxCompute service = connect(options);
    Relation table = Jobs.relation(service, "p");
    List<String> names = new ArrayList<>();
    PartitionWatcher watcher = new PartitionWatcher(service, table);
    taken = TakenPartitions.fromBytes(taken.toBytes());
    for (PartitionWatcher.Ready ready : watcher.poll(taken, partition -> true, Integer.MAX_VALUE)) {
      ScanPlanner planner = new ScanPlanner(service, table, Projection.all(table));
      taken =
          taken.plus(
              List.of(
                  ready.taken(planner.plan(List.of(ready.partition()), ScanPlanner.NO_LIMIT, 1))));
      names.add(ready.partition().toString());
    }
    taken = watcher.condense(taken, 0);
    return names;
  }
}
