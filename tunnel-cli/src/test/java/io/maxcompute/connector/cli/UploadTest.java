package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UploadTest extends CommandTest {
  @Test
  void failedUploadIsMendedResumedAndDownloaded() throws IOException {
    emulator.sql(
        "CREATE TABLE sale_detail (shop_name STRING, customer_id STRING, total_price DOUBLE) PARTITIONED BY (sale_date STRING, region STRING)");
    String partition = "sale_detail/sale_date=201312,region=hangzhou";
    emulator.addPartitions("sale_detail", List.of("sale_date=201312,region=hangzhou"));
    write("data.txt", "shopx,x_id,100\nshopy,y_id,200\nshopz,z_id\n");

    Result failed = tunnel("upload data.txt " + partition + " -s false");
    assertThat(failed.exit()).isOne();
    assertThat(failed.err())
        .contains("data.txt, line 3: column mismatch: expected 3 columns, found 2");
    assertThat(emulator.count("sale_detail")).isZero();
    assertThat(succeeds("show history").err())
        .isEqualTo(failed.sessionId() + "\tfailed\t'upload data.txt " + partition + " -s false'\n");

    write("data.txt", "shopx,x_id,100\nshopy,y_id,200\n");
    Result resumed = succeeds("resume " + failed.sessionId() + " --force");
    assertThat(resumed.out()).isEqualTo("start resume\n" + failed.sessionId() + "\n");
    assertThat(resumed.lastLine()).isEqualTo("OK");
    assertThat(succeeds("download " + partition + " result.txt").lastLine())
        .isEqualTo("download OK");
    assertThat(read("result.txt")).isEqualTo("shopx,x_id,100.0\nshopy,y_id,200.0\n");
  }

  @Test
  void overwriteReplacesAndItsMisspellingIsRefused() throws IOException {
    write("a", "1,a\n2,b\n3,c\n");
    succeeds("upload a t -ow true");
    succeeds("upload a t --overwrite=TRUE");
    assertThat(emulator.count("t")).isEqualTo(3);
    assertThat(fails("upload a t -overwite=true")).contains("Did you mean '--overwrite'?");
    assertThat(emulator.count("t")).isEqualTo(3);
    write("empty", "");
    succeeds("upload empty t -ow true --allow-empty");
    assertThat(emulator.count("t")).isZero();
  }

  @Test
  void overwriteWithNothingButBadRecordsKeepsTheTable() throws IOException {
    emulator.insert("t", List.of(row(1, "old")));
    write("a", "1;a\n2;b\n");
    assertThat(fails("upload a t -ow true -dbr true")).contains("Every record is bad");
    assertThat(rows("t")).containsExactly("[1, old]");
  }

  @Test
  void shortRowGetsNullAndNotTheValueBefore() throws IOException {
    write("a", "1,alice\n2\n3,c,surplus\n");
    succeeds("upload a t -ss false");
    assertThat(rows("t")).containsExactly("[1, alice]", "[2, null]", "[3, c]");
  }

  @Test
  void badRecordsAreNamedAndCountedOverAllBlocks() throws IOException {
    emulator.sql("CREATE TABLE d (id BIGINT, d DATE)");
    write("a", "1,2023-02-28\n2,2023-02-30\nx,2023-01-01\n");
    assertThat(fails("upload a d -bs 13B"))
        .contains(
            home.resolve("a") + ", line 2",
            "column d (DATE)",
            "'2023-02-30'",
            "Nothing was committed");
    assertThat(fails("upload a d -bs 13B -dbr true -mbr 1 -t 1"))
        .contains("More than 1 records", "a, line 3", "column id", "'x'");
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).as("the scan comes first").isEmpty();
    fails("upload a d -bs 13B -dbr true -mbr 1 -s false");
    assertThat(emulator.count("d")).isZero();

    Rule retry = on(Operation.WRITE_BLOCK).once().inject(Fault.error(500, "InternalServerError"));
    assertThat(succeeds("upload a d -bs 13B -dbr true -mbr 2").err())
        .contains("3 blocks", "[bad 1]", "discarded 2");
    assertThat(retry.hits()).isOne();
    assertThat(rows("d")).containsExactly("[1, 2023-02-28]");
    assertThat(succeeds("show bad").out()).isEqualTo("2,2023-02-30\nx,2023-01-01\n");
    assertThat(succeeds("show log").out()).containsOnlyOnce("line 2: Bad value '2023-02-30'");
    assertThat(succeeds("show history -n 1").err()).contains("\tbad\t").hasLineCount(1);
  }

  @Test
  void strayQuoteIsNeverDiscardedWithTheLinesItSwallows() throws IOException {
    write("open", "1,a\n2,\"b\n3,c\n");
    write("late", "1,a\n2,\"b\n3,c\n4,\"d\"\n");
    assertThat(fails("upload open t -dbr true")).contains("line 2", "never closed", "-cf false");
    assertThat(fails("upload late t -dbr true")).contains("line 2", "after its closing quote");
    succeeds("upload open t -cf false");
    assertThat(rows("t")).containsExactly("[1, a]", "[2, \"b]", "[3, c]");
  }

  @Test
  void lineNumbersCountBreaksInsideQuotesAndEarlierBlocks() throws IOException {
    write("a", "id,v\n1,\"a\nb\nc\"\n\n2,d\nx,e\n");
    assertThat(fails("upload a t -h true -bs 3B")).contains("line 7: Bad value 'x'");
  }

  @Test
  void everyBlockSizeGivesEachRecordOnce() throws IOException {
    String text = "\uFEFFid,v\r\n1,東\r\n2,\"b\r\n2\"\r\n3,\r\n4,\"\"\"\"\r\n5,e";
    write("a", text);
    write("a.gz", gzip(text.getBytes(UTF_8)));
    for (int size = 1; size <= text.length() + 4; size++) {
      succeeds(
          "upload "
              + (size % 8 == 3 ? "a.gz" : "a")
              + " t -h true -ow true -s false -bs "
              + size
              + "B");
      assertThat(rows("t"))
          .as("blocks of %d bytes", size)
          .containsExactly("[1, 東]", "[2, b\r\n2]", "[3, null]", "[4, \"]", "[5, e]");
    }
  }

  @Test
  void folderMixesLineEndsEncodingsAndGzipInOneBlock() throws IOException {
    write("in/a", "1,lf\n");
    write("in/b", "2,crlf\r\n");
    write("in/c.gz", gzip("3,gz".getBytes(UTF_8)));
    write("in/d", "\uFEFF4,宽\r\n".getBytes(UTF_16LE));
    write("in/e", "5,cr\r6,cr\r");
    write("in/empty", "");
    succeeds("upload in t");
    assertThat(rows("t"))
        .containsExactly("[1, lf]", "[2, crlf]", "[3, gz]", "[4, 宽]", "[5, cr]", "[6, cr]");
    assertThat(blocksWritten()).containsExactly(0L);
  }

  @Test
  void characterThatEndsInTheDelimitersByteStaysWhole() throws IOException {
    write("a", "1|東\n2|b\n".getBytes(Charset.forName("GBK")));
    write("b", "1,b\n2,中文\n".getBytes(Charset.forName("GBK")));
    write("c", new byte[] {'1', ',', 'a', '\n', '2', ',', (byte) 0x81, '\n'});
    assertThat(fails("upload b t")).contains("line 2", "column v", "not UTF-8", "-c gbk");
    assertThat(fails("upload c t -c gbk")).contains("line 2", "column v", "not GBK");
    succeeds("upload a t -fd | -c gbk");
    assertThat(rows("t")).containsExactly("[1, 東]", "[2, b]");
  }

  @Test
  void standardInputIsLoadedInBlocksButCannotBeResumed() throws IOException {
    standardInput = gzip("1,a\n2,b\n3,c\n".getBytes(UTF_8));
    succeeds("upload - t -bs 4B");
    assertThat(rows("t")).containsExactly("[1, a]", "[2, b]", "[3, c]");
    assertThat(blocksWritten()).hasSize(3);
    standardInput = "4,d\nx\n".getBytes(UTF_8);
    assertThat(fails("upload - t -bs 4B")).contains("standard input, line 2");
    assertThat(fails("resume")).contains("cannot be resumed");
    assertThat(emulator.count("t")).isEqualTo(3);
  }

  @Test
  void damagedGzipIsAnErrorAndNotAShortFile() throws IOException {
    byte[] member = gzip("1,a\n".getBytes(UTF_8));
    write("cut.gz", Arrays.copyOf(member, member.length - 6));
    byte[] two = ByteBuffer.allocate(2 * member.length).put(member).put(member).array();
    two[member.length] = 0;
    write("damaged.gz", two);
    assertThat(fails("upload cut.gz t")).contains("Cannot read", "cut.gz");
    assertThat(fails("upload damaged.gz t")).contains("Cannot read", "damaged.gz");
    assertThat(emulator.count("t")).isZero();
  }

  @Test
  void pipeThatEndsInsideAQuoteOrAGzipStreamCommitsNothing() throws IOException {
    String upload = "upload - t -bs 4B -dbr true";
    standardInput = "1,a\n2,b\n3,\"c".getBytes(UTF_8);
    assertThat(fails(upload)).contains("line 3", "cut short");
    byte[] packed = gzip("1,a\n2,b\n".getBytes(UTF_8));
    for (int length = 2; length < packed.length; length++) {
      standardInput = Arrays.copyOf(packed, length);
      assertThat(fails(upload)).as("cut at %d", length).contains("gzip data ends too early");
    }
    // The manual's way to report a writer's failure.
    standardInput =
        ByteBuffer.allocate(packed.length + 7).put(packed).put("failed\n".getBytes(UTF_8)).array();
    assertThat(fails(upload)).contains("Cannot read standard input");
    assertThat(emulator.count("t")).isZero();
  }

  @Test
  void partitionIsCreatedOnlyWhenAllowed() throws IOException {
    write("a", "1,a\n");
    write("keyed", "2,b,y\n3,c,z\n");
    assertThat(fails("upload a p/ds=x")).contains("ds=x does not exist", "-acp true");
    assertThat(fails("upload a p")).contains("name the partition");
    assertThat(fails("upload a p/ds=x/k=v")).contains("commas between the keys");
    assertThat(fails("upload keyed p")).contains("ds=y does not exist");
    assertThat(emulator.partitions("p")).isEmpty();
    succeeds("upload a p/ds='x' -acp true");
    succeeds("upload keyed p -acp true -ow true");
    assertThat(rows("p")).containsExactly("[1, a, x]", "[2, b, y]", "[3, c, z]");
    assertThat(emulator.tables()).containsExactly("p", "t");
  }

  @Test
  void scanOnlyChangesNothingAndCannotBeResumedIntoAnUpload() throws IOException {
    write("a", "1,a\n");
    assertThat(succeeds("upload a p/ds=x -s only -acp true").err()).contains("scanned 1 records");
    assertThat(fails("resume")).contains("-s only");
    assertThat(emulator.partitions("p")).isEmpty();
  }

  @Test
  void blocksGrowToFitASessionAndAStreamThatOutgrowsOneIsRefused() throws IOException {
    emulator.limits().blocksPerSession(3);
    standardInput = "1,a\n".repeat(20).getBytes(UTF_8);
    write("a", standardInput);
    succeeds("upload a t -bs 1B -o tunnel.max-blocks=3");
    assertThat(fails("upload - t -bs 1B -o tunnel.max-blocks=3")).contains("larger -bs");
    assertThat(emulator.count("t")).isEqualTo(20);
  }

  @Test
  void blocksAreSentSideBySideByDefault() throws IOException {
    write("a", "1,a\n2,b\n3,c\n4,d\n");
    try (Gate gate = new Gate()) {
      on(Operation.WRITE_BLOCK).inject(Fault.hold(gate));
      CompletableFuture<Result> upload =
          CompletableFuture.supplyAsync(() -> tunnel("upload a t -bs 4B"));
      gate.awaitArrivals(4);
      gate.release();
      assertThat(upload.join().lastLine()).isEqualTo("OK");
    }
  }

  @ParameterizedTest
  @CsvSource({"upload a t, t, WRITE_BLOCK", "upsert a kp/ds=x, kp, LIST_PARTITIONS"})
  void fileThatGrowsDuringTheUploadIsNotCommitted(String line, String table, Operation moment)
      throws IOException {
    emulator.sql(PARTITIONED_DELTA_TABLE);
    emulator.addPartitions("kp", List.of("ds=x"));
    Path file = write("a", "1,a\n");
    on(moment).once().inject(Fault.run(() -> append(file, "2,b\n")));

    assertThat(fails(line)).contains("changed while it was read");
    assertThat(emulator.count(table)).isZero();
  }

  @Test
  void upsertKeepsTheLastRecordOfAKeyAndFailsWhenAWriteFails() throws IOException {
    emulator.sql(DELTA_TABLE);
    emulator.insert("k", List.of(row(1, "old"), row(2, "kept")));
    write("a", "1,first\n3,new\n1,last\n");
    Rule broken = on(Operation.WRITE_UPSERT).inject(DENIED);
    assertThat(fails("upsert a k -bs 4B")).contains("AccessDenied");
    assertThat(rows("k")).containsExactly("[1, old]", "[2, kept]");
    broken.remove();
    assertThat(succeeds("resume").lastLine()).isEqualTo("OK");
    assertThat(rows("k")).containsExactly("[1, last]", "[2, kept]", "[3, new]");

    write("b", ",no key\n4,d\n");
    assertThat(fails("us b k")).contains("line 1", "NOT NULL");
    succeeds("upload b k -dbr true");
    assertThat(succeeds("download k -").out().lines())
        .containsExactlyInAnyOrder("1,last", "2,kept", "3,new", "4,d");
    assertThat(fails("upsert a t")).contains("not a Delta table");
  }

  private static void append(Path file, String text) {
    try {
      Files.writeString(file, text, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
