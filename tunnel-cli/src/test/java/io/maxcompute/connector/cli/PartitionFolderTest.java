package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Folders as Spark, Hive and Flink write them. */
class PartitionFolderTest extends CommandTest {
  @BeforeEach
  void createTable() {
    emulator.sql("CREATE TABLE h (id BIGINT, v STRING) PARTITIONED BY (ds STRING, hh INT)");
  }

  @Test
  void foldersGivePartitionsThatOneCommitPublishesAlsoAfterAResume() throws IOException {
    write("out/_SUCCESS", "");
    write("out/ds=2026-01-01 08%3A00/hh=01/part-0.csv", "v,id\na,1\n");
    write("out/ds=2026-01-01 08%3A00/hh=01/.part-0.csv.crc", "crc");
    write("out/DS=b/hh=2/HIVE_UNION_SUBDIR_1/000000_0.gz", gzip("id,v\n2,b\n".getBytes(UTF_8)));
    write("out/ds=c/2026-01-01--08/part-0", "id,hh,v,ds\n3,3,c,c\n");
    String upload = "upload out h -h true -bs 1B -t 1";
    assertThat(fails(upload)).contains("does not exist", "-acp true");
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).isEmpty();

    on(Operation.WRITE_BLOCK).block(2).once().inject(DENIED);
    String session = tunnel(upload + " -acp true").sessionId();
    assertThat(emulator.count("h")).isZero();
    succeeds("resume " + session);
    assertThat(rows("h"))
        .containsExactly("[1, a, 2026-01-01 08:00, 1]", "[2, b, b, 2]", "[3, c, c, 3]");
    assertThat(emulator.requests(Operation.COMMIT_UPLOAD)).hasSize(1);
    assertThat(emulator.sqlRuns()).filteredOn(run -> run.sql().contains("INSERT")).hasSize(1);
  }

  @Test
  void argumentFoldersAndRecordsEachGiveSomeKeys() throws IOException {
    emulator.insert("h", "ds=a,hh=9", List.of(row(9, "kept")));
    write("one/hh=1/part-0", "1,a\n");
    write("two/ds=b/part-0", "2,b,2\n");
    write("three/ds=c/hh=3/part-0", "3,c\n");
    succeeds("upload one h/ds=a -acp true -ow true");
    succeeds("upload two h -acp true");
    succeeds("upload three h/ds=c,hh=03 -acp true");
    assertThat(rows("h"))
        .containsExactly("[1, a, a, 1]", "[2, b, b, 2]", "[3, c, c, 3]", "[9, kept, a, 9]");
    assertThat(fails("upload one h -acp true")).contains("table/ds=value");

    emulator.sql(PARTITIONED_DELTA_TABLE);
    write("keyed/ds=x/part-0", "1,a\n");
    succeeds("upsert keyed kp -acp true");
    assertThat(rows("kp")).containsExactly("[1, a, x]");
  }

  @Test
  void sparksBackslashesAreFollowedWhereShownAndNeverGuessed() throws IOException {
    String part = "out/part-00000-6344de06-c005-4f39-aac9-84aa91f4f6bf-c000.csv";
    String upload = "upload out t -ow true";
    write(part, "1,\"say \\\"hi\\\"\"\n2,\"a\\\\,\"\n");
    succeeds(upload);
    assertThat(rows("t")).containsExactly("[1, say \"hi\"]", "[2, a\\,]");
    assertThat(fails(upload + " --escape \"")).contains("after its closing quote");
    write(part, "1,\"say \"\"hi\"\"\"\n");
    succeeds(upload);
    assertThat(rows("t")).containsExactly("[1, say \"hi\"]");
    write(part, "2,\"a\\\\,\"\n");
    assertThat(fails(upload)).contains("line 1", "--escape '\\'", "--escape '\"'");
    succeeds(upload + " --escape \"");
    assertThat(rows("t")).containsExactly("[2, a\\\\,]");
  }

  @Test
  void foldersFillDataColumnsToo() throws IOException {
    write("out/v=a%2Fb+%3D 100%/part-0", "1\n");
    write("out/v=__HIVE_DEFAULT_PARTITION__/part-0", "2\n");
    write("out/id=3/run=7/part-0", "c\n");
    succeeds("upload out t --skip-extra-columns true");
    assertThat(rows("t")).containsExactly("[1, a/b+= 100%]", "[2, null]", "[3, c]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
      ds=a/hh=x                       => h      => not a whole number
      ds=__HIVE_DEFAULT_PARTITION__   => p      => sink.null-partition
      ds=a%2Fb                        => p      => use 'a/b'
      ds=a                            => p/ds=b => is not the partition ds=b
      ds=a/ds=b                       => p      => contradicts
      day=a                           => t      => --skip-extra-columns
      _c=1                            => t      => names no column
      """)
  void folderThatFitsNoPartitionIsRefusedAndNeverDiscarded(
      String folder, String table, String cause) throws IOException {
    write("out/" + folder + "/part-0", "1,a\n");
    assertThat(fails("upload out " + table + " -acp true -dbr true")).contains(folder, cause);
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).isEmpty();
  }

  @Test
  void nullPartitionStandsForNullInFoldersAndRecords() throws IOException {
    String flags = " -acp true -o sink.null-partition=none";
    write("out/ds=__HIVE_DEFAULT_PARTITION__/part-0", "id,v\n1,a\n");
    write("out/ds=__DEFAULT_PARTITION__/part-0", "id,v,ds\n2,b,\n");
    write("out/part-0", "id,v,ds\n3,c,\n4,d,x\n5,e,\"\"\n");
    succeeds("upload out p -h true" + flags);
    assertThat(rows("p"))
        .containsExactly(
            "[1, a, none]", "[2, b, none]", "[3, c, none]", "[4, d, x]", "[5, e, none]");
    emulator.sql(PARTITIONED_DELTA_TABLE);
    succeeds("upsert out kp -h true" + flags);
    assertThat(rows("kp")).isEqualTo(rows("p"));
  }

  @Test
  void recordOrTypeThatContradictsItsFolderIsRefused() throws IOException {
    write("out/ds=a/part-0", "id,v,ds\n1,a,b\n");
    assertThat(fails("upload out p -h true -acp true")).contains("line 2", "is not 'a'");
    write("typed/id=x/part-0", "a\n");
    assertThat(fails("upload typed t -dbr true")).contains("'x'", "name of a folder");
  }

  @ParameterizedTest
  @CsvSource({"PAR1, PAR1, a Parquet", "ORC, ORC!, an ORC"})
  void columnarFileIsRefusedByItsContent(String start, String end, String kind) throws IOException {
    emulator.sql("CREATE TABLE one (v STRING)");
    write("out/000000_0", start + "\n\0\n" + end);
    assertThat(fails("upload out one -dbr true")).contains("000000_0", kind, "Spark");
    standardInput = (start + "\0").getBytes(UTF_8);
    assertThat(fails("upload - one")).contains(kind);
    write("text", start + "\n" + end);
    succeeds("upload text one");
    assertThat(emulator.count("one")).isEqualTo(2);
  }
}
