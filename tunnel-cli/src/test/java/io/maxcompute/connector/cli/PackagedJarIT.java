package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** The launcher and the jar, in processes of their own, on Java 11 if JAVA11_HOME is set. */
class PackagedJarIT extends CommandTest {
  private static final Path DIST = Path.of(System.getProperty("dist.directory"));

  @Test
  void killedUploadResumesFromAnotherFolderWithoutResending() throws Exception {
    write("a", "1,a\n2,b\n3,c\n4,d\n5,e\n6,f\n");
    try (Gate gate = new Gate()) {
      on(Operation.WRITE_BLOCK).block(1).once().inject(Fault.hold(gate));
      Process upload = start("upload a t -bs 8B -t 1");
      gate.awaitArrival();
      assertThat(succeeds("show history").err()).contains("\trunning\t");
      upload.destroyForcibly().waitFor();
      gate.releaseAndWait();
    }
    assertThat(succeeds("show history").err()).contains("\tfailed\t");
    assertThat(emulator.count("t")).isZero();
    emulator.clearRequests();

    workingDirectory = Files.createDirectory(home.resolve("elsewhere"));
    on(Operation.WRITE_BLOCK).once().inject(Fault.error(429, "FlowExceeded"));
    assertThat(finish(start("resume"), 0))
        .contains("Throttled")
        .doesNotContain("SLF4J")
        .endsWith("\nOK\n");
    assertThat(rows("t"))
        .containsExactly("[1, a]", "[2, b]", "[3, c]", "[4, d]", "[5, e]", "[6, f]");
    assertThat(blocksWritten()).containsExactly(1L, 2L);
  }

  @Test
  void uploadKilledJustAfterItsCommitIsNotDoubled() throws Exception {
    write("a", "1,a\n");
    try (Gate gate = new Gate()) {
      on(Operation.COMMIT_UPLOAD).once().inject(Fault.hold(gate).afterApplying());
      Process upload = start("upload a t -o tunnel.compression=snappy");
      gate.awaitArrival();
      upload.destroyForcibly().waitFor();
    }
    succeeds("resume --force");
    assertThat(rows("t")).containsExactly("[1, a]");
  }

  @Test
  void killedUpsertResumesAndLeavesEachKeyOnce() throws Exception {
    emulator.sql(
        "CREATE TABLE k (d DATE NOT NULL, name STRING NOT NULL, v STRING, PRIMARY KEY (d, name)) TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='16')");
    emulator.insert(
        "k",
        List.of(
            row(LocalDate.of(2024, 1, 1), "東", "old"), row(LocalDate.of(2024, 1, 2), "b", "kept")));
    write("a", "2024-01-01,東,first\n2024-01-03,c,new\n2024-01-01,東,last\n");
    environment.put("TZ", "Asia/Shanghai");
    try (Gate gate = new Gate()) {
      on(Operation.WRITE_UPSERT).once().inject(Fault.hold(gate).afterApplying());
      Process upsert = start("upsert a k");
      gate.awaitArrival();
      upsert.destroyForcibly().waitFor();
    }
    assertThat(rows("k")).containsExactly("[2024-01-01, 東, old]", "[2024-01-02, b, kept]");
    assertThat(finish(start("resume"), 0)).contains("upserted 3 records").endsWith("\nOK\n");
    assertThat(rows("k"))
        .containsExactly("[2024-01-01, 東, last]", "[2024-01-02, b, kept]", "[2024-01-03, c, new]");
  }

  @Test
  void terminatedQueryIsStoppedInTheService() throws Exception {
    try (Gate gate = new Gate()) {
      on(Operation.SUBMIT_SQL).inject(Fault.hold(gate).whileSqlRuns());
      emulator.sql("CREATE VIEW v AS SELECT id FROM t");
      Gate polled = new Gate();
      polled.release();
      on(Operation.GET_INSTANCE).inject(Fault.hold(polled));
      Process download = start("download v out");
      polled.awaitArrival();
      download.destroy();
      assertThat(finish(download, 143)).contains("Running SQL", "cancelled");
      assertThat(emulator.requests(Operation.STOP_INSTANCE)).hasSize(1);
    }
  }

  @Test
  void secretIsInNoLogAtAnyLevel() throws Exception {
    emulator.accounts().addTemporary("STS.id", "canary-secret", "canary-token");
    environment.put(
        "TUNNEL_JAVA_OPTS",
        "-XX:TieredStopAtLevel=1 -Dorg.slf4j.simpleLogger.defaultLogLevel=trace -Dorg.slf4j.simpleLogger.log.io.maxcompute.connector.common=trace");
    write("a", "1,a,x\n");
    on(Operation.WRITE_BLOCK).once().inject(Fault.error(500, "InternalServerError"));
    assertThat(
            finish(
                start("upload a p -acp true -u STS.id -p canary-secret --sts-token canary-token"),
                0))
        .contains("Running SQL", "InternalServerError")
        .doesNotContain("canary");
    assertThat(succeeds("show log").out()).contains("uploaded 1").doesNotContain("canary");
  }

  @Test
  void pipeMovesMoreThanTheHeapHolds() throws Exception {
    environment.put("TUNNEL_JAVA_OPTS", "-Xmx48m -XX:TieredStopAtLevel=1");
    byte[] lines = ("7," + "x".repeat(997) + "\n").repeat(1000).getBytes(UTF_8);
    byte[] member = gzip(lines);
    Process upload = start("upload - t");
    try (OutputStream pipe = upload.getOutputStream()) {
      for (int i = 0; i < 64; i++) {
        pipe.write(member);
      }
    }
    finish(upload, 0);
    Process download = start("download t -");
    assertThat(download.getInputStream().transferTo(OutputStream.nullOutputStream()))
        .isEqualTo(64L * lines.length);
    finish(download, 0);

    write("open", "1,\"" + "x".repeat(16 << 20));
    assertThat(finish(start("upload open t"), 1)).contains("line 1: the record is longer than");
  }

  @Test
  void hugeArrayIsLoadedOrRefusedByLineOnTheDocumentedHeap() throws Exception {
    environment.put("TUNNEL_JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1");
    emulator.sql("CREATE TABLE n (a ARRAY<BIGINT>)");
    write("dense", "[]\n\"[" + "1,".repeat(10_000_000) + "1]\"\n");
    assertThat(finish(start("upload dense n"), 1)).contains("line 2", "entries take more than");
    write("sparse", ("\"[" + "123456789012345678,".repeat(1_100_000) + "1]\"\n").repeat(4));
    assertThat(finish(start("upload sparse n"), 0)).contains("uploaded 4 records");
  }

  @Test
  void jarHoldsOnlyItsOwnPackagesTheCodecsAndTheLogging() throws IOException {
    try (ZipFile jar = new ZipFile(DIST.resolve("maxcompute-tunnel.jar").toFile())) {
      assertThat(
              jar.stream()
                  .filter(entry -> !entry.isDirectory())
                  .map(ZipEntry::getName)
                  .filter(
                      name ->
                          !name.matches(
                              "(io/maxcompute/connector|META-INF|net/jpountz|org/xerial|org/slf4j)/.*")))
          .containsExactly("simplelogger.properties");
    }
  }

  private Process start(String line) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.concat(Stream.of(DIST.resolve("tunnel").toString()), Stream.of(line.split(" ")))
                .toList());
    builder
        .environment()
        .put(
            "JAVA_HOME",
            System.getenv().getOrDefault("JAVA11_HOME", System.getProperty("java.home")));
    builder.environment().put("TUNNEL_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    builder.environment().putAll(environment);
    return builder
        .directory(workingDirectory.toFile())
        .redirectError(home.resolve("stderr").toFile())
        .start();
  }

  /** Returns standard error. */
  private String finish(Process process, int exit) throws Exception {
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).as(read("stderr")).isEqualTo(exit);
      return read("stderr");
    } finally {
      process.destroyForcibly();
    }
  }
}
