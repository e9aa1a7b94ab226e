package io.maxcompute.connector.common.read;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.store.Behaviour;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a partition's name means to reads and writes. */
class PartitionValuesTest extends OnEmulator {
  @ParameterizedTest
  @ValueSource(strings = {"hh=1", "hh=01", "ds=a,hh=+001", "hh=max_pt()"})
  void anIntegerKeyIsReadByItsValue(String option) {
    EMULATOR.insert("pp", "ds=a,hh=01", Jobs.ids(1, 1));
    EMULATOR.insert("pp", "ds=a,hh=1", Jobs.ids(2, 2));
    EMULATOR.insert("pp", "ds=a,hh=00", Jobs.ids(3, 3));

    assertThat(Jobs.read(connect("partition", option), "pp"))
        .extracting(values -> values.get(0))
        .containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @CsvSource({"auto, 'ds=a,hh=001'", "staged, 'ds=a,hh=1'", "auto, ds=a", "direct, ds=a"})
  void anOverwriteReplacesEverySpellingOfItsValue(String sinkMode, String fixed) {
    EMULATOR.insert("pp", "ds=a,hh=01", Jobs.ids(1, 1));
    EMULATOR.insert("pp", "ds=a,hh=0001", Jobs.ids(2, 2));
    EMULATOR.insert("pp", "ds=a,hh=02", Jobs.ids(3, 3));
    nextSecond();

    Jobs.write(
        connect("sink.mode", sinkMode, "partition", fixed),
        "pp",
        WriteMode.OVERWRITE_DYNAMIC,
        List.of(List.of(fixed.contains("hh") ? row(9L, "x") : row(9L, "x", "1"))));

    assertThat(ids("pp")).isEqualTo("3 9");
  }

  @ParameterizedTest
  @CsvSource({
    "direct, staged, OVERWRITE",
    "direct, staged, OVERWRITE_DYNAMIC",
    "staged, direct, OVERWRITE_DYNAMIC",
    "staged, staged, OVERWRITE"
  })
  void aCharKeyIsOverwrittenWhetherOrNotSqlPadsIt(String first, String second, WriteMode mode) {
    EMULATOR.sql("CREATE TABLE c (id BIGINT, v STRING) PARTITIONED BY (k CHAR(3))");
    Jobs.write(
        connect("sink.mode", first), "c", WriteMode.APPEND, List.of(List.of(row(1L, "x", "a"))));
    nextSecond();
    Jobs.write(connect("sink.mode", second), "c", mode, List.of(List.of(row(2L, "x", "a  "))));

    assertThat(ids("c")).isEqualTo("2");
  }

  @Test
  void anUpsertFindsItsKeyUnderAnotherSpelling() {
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (hh INT) TBLPROPERTIES ('transactional'='true')");
    EMULATOR.insert("d", "hh=01", Jobs.ids(1, 1));

    Jobs.upsert(connect(), "d", List.of(row(1L, "new", "1")));
    assertThat(EMULATOR.rows("d")).containsExactly(row(1L, "new", 1));

    EMULATOR.insert("d", "hh=1", Jobs.ids(2, 2));
    assertThatThrownBy(() -> Jobs.upsert(connect(), "d", List.of(row(1L, "x", "1"))))
        .hasMessageContaining("[hh=01; hh=1]");
  }

  @ParameterizedTest
  @CsvSource({"INT, 07, 7", "CHAR(2), a, a"})
  void aDeltaPartitionTakesUpsertsAndIsReadAfterAnOverwriteRespeltIt(
      String type, String stored, String value) {
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (k %s) TBLPROPERTIES ('transactional'='true')"
            .formatted(type));
    EMULATOR.insert("d", "k=" + stored, Jobs.ids(1, 1));
    nextSecond();
    assertThat(Jobs.read(connect(), "d")).hasSize(1);

    Jobs.write(
        connect(), "d", WriteMode.OVERWRITE_DYNAMIC, List.of(List.of(row(2L, "old", value))));
    Jobs.upsert(connect(), "d", List.of(row(2L, "new", value)));

    assertThat(Jobs.read(connect(), "d"))
        .extracting(values -> values.subList(0, 2))
        .containsExactly(row(2L, "new"));
  }

  @Test
  void textInAnIntegerKeyDoesNotDisturbOtherPartitions() {
    EMULATOR.sql("CREATE TABLE old (id BIGINT, v STRING) PARTITIONED BY (n BIGINT)");
    EMULATOR.insert("old", "n=2", Jobs.ids(1, 1));
    EMULATOR.addPartitions("old", List.of("n=late"));

    assertThat(Jobs.read(connect("partition", "max_pt()"), "old"))
        .containsExactly(row(1L, "v1", "2"));
  }

  @Test
  void sqlRefusesAPartitionThatItCannotName() {
    EMULATOR.sql("CREATE TABLE old (id BIGINT, v STRING) PARTITIONED BY (n BIGINT)");
    EMULATOR.insert("old", "n=2", Jobs.ids(1, 1));
    EMULATOR.insert("old", "n=late", Jobs.ids(2, 2));

    assertThatThrownBy(() -> Jobs.read(connect("scan.mode", "sql"), "old"))
        .hasMessageContainingAll("n=late", "scan.mode=tunnel");
    assertThat(Jobs.read(connect("scan.mode", "sql", "partition", "n=2"), "old")).hasSize(1);
  }

  @Test
  void aDoneMarkerCostsNoSessionAndAPartitionWithRowsIsDataWhateverItsName() {
    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 1));
    EMULATOR.insert("p", "ds=b", Jobs.ids(2, 2));
    EMULATOR.insert("p", "ds=b.done", Jobs.ids(3, 3));
    EMULATOR.addPartitions("p", List.of("ds=a.done"));

    assertThat(Jobs.read(connect(), "p"))
        .extracting(values -> values.get(2))
        .containsExactly("a", "b", "b.done");
    assertThat(EMULATOR.requests(Operation.CREATE_DOWNLOAD)).hasSize(3);
  }

  @Test
  void aMarkerWithoutItsPartitionIsToldFromDataByACount() {
    EMULATOR.behaviour().statistics(Behaviour.Statistics.LAGGING);
    EMULATOR.addPartitions("p", List.of("ds=gone.done"));
    EMULATOR.insert("p", "ds=job.done", Jobs.ids(1, 1));

    assertThat(Jobs.relation(connect(), "p").partitions(connect(), PartitionSpec.NONE))
        .containsExactly(PartitionSpec.parse("ds=job.done"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", PRIMARY KEY (id)"})
  void aCountDecidesTheNewestPartitionWhileSizesLag(String key) {
    EMULATOR.sql(
        "CREATE TABLE n (id BIGINT NOT NULL, v STRING%s) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='%s')"
            .formatted(key, !key.isEmpty()));
    EMULATOR.behaviour().statistics(Behaviour.Statistics.LAGGING);
    EMULATOR.insert("n", "ds=a", Jobs.ids(1, 1));
    EMULATOR.insert("n", "ds=b", Jobs.ids(2, 2));
    EMULATOR.insert("n", "ds=c", Jobs.ids(3, 3));
    EMULATOR.overwrite("n", "ds=c", List.of());

    assertThat(Jobs.read(connect("partition", "max_pt()"), "n"))
        .containsExactly(row(2L, "v2", "b"));
  }
}
