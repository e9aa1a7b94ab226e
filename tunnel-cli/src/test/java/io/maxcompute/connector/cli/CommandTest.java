package io.maxcompute.connector.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs the command in this JVM against an emulator, in a folder that is also its home. */
abstract class CommandTest {
  record Result(int exit, byte[] bytes, String err) {
    String out() {
      return new String(bytes, UTF_8);
    }

    String lastLine() {
      return err.lines().reduce("", (earlier, later) -> later);
    }

    String sessionId() {
      Matcher id = Pattern.compile("session: (\\w+)").matcher(err);
      assertThat(id.find()).as(err).isTrue();
      return id.group(1);
    }
  }

  /** Makes a fault that persists end the run at once. */
  static final String IMPATIENT = " -o retry.timeout=0s";

  static final String PLAIN_TABLES =
      "CREATE TABLE t (id BIGINT, v STRING); CREATE TABLE p (id BIGINT, v STRING) PARTITIONED BY (ds STRING)";
  static final String DELTA_TABLE =
      "CREATE TABLE k (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')";
  static final String PARTITIONED_DELTA_TABLE =
      "CREATE TABLE kp (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')";

  static final String SESSIONS = ".maxcompute/tunnel/sessions/";

  /** An error that is not retried. */
  static final Fault DENIED = Fault.error(403, "AccessDenied");

  static final Emulator emulator = Emulator.start();

  @TempDir Path home;
  final Map<String, String> environment = new HashMap<>();
  Path workingDirectory;
  byte[] standardInput = {};
  boolean terminal;
  volatile boolean cancelled;

  @BeforeEach
  void startAfresh() {
    emulator.reset();
    emulator.limits().noRateLimits();
    emulator.sql(PLAIN_TABLES);
    workingDirectory = home;
    environment.put("HOME", home.toString());
    environment.put("MAXCOMPUTE_ENDPOINT", emulator.endpoint());
    environment.put("MAXCOMPUTE_PROJECT", Emulator.PROJECT);
    environment.put("ALIBABA_CLOUD_ACCESS_KEY_ID", Emulator.ACCESS_KEY_ID);
    environment.put("ALIBABA_CLOUD_ACCESS_KEY_SECRET", Emulator.ACCESS_KEY_SECRET);
  }

  /** {@code line} is split at spaces; each of {@code more} is one word. */
  Result tunnel(String line, String... more) {
    List<String> words =
        Stream.concat(Stream.of(line.split(" ")).filter(word -> !word.isEmpty()), Stream.of(more))
            .toList();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int exit =
        Main.run(
            words,
            new Host(
                new ByteArrayInputStream(standardInput),
                out,
                new PrintStream(err, true, UTF_8),
                workingDirectory,
                environment,
                terminal,
                () -> cancelled));
    return new Result(exit, out.toByteArray(), err.toString(UTF_8));
  }

  Result succeeds(String line, String... more) {
    Result result = tunnel(line, more);
    assertThat(result.exit()).as(result.err()).isZero();
    return result;
  }

  /** Returns standard error. */
  String fails(String line, String... more) {
    Result result = tunnel(line, more);
    assertThat(result.exit()).as(result.err()).isOne();
    assertThat(result.err())
        .contains("FAILED: error occurred while running tunnel command")
        .doesNotContain("\tat ")
        .doesNotContainPattern("(?m)^(\\w+ )?OK$");
    return result.err();
  }

  static Rule on(Operation operation) {
    return emulator.faults().on(operation);
  }

  static Rule denyOnce(Operation operation) {
    return on(operation).once().inject(DENIED);
  }

  /** Runs a transfer whose first request of this kind is refused, and returns its session's id. */
  String failsAt(Operation operation, String line) {
    Rule refusal = denyOnce(operation);
    Result result = tunnel(line);
    assertThat(refusal.hits()).as(result.err()).isOne();
    assertThat(result.exit()).as(result.err()).isOne();
    return result.sessionId();
  }

  /** For downloads, which without time to retry cannot wait for their session either. */
  String failsImpatiently(String line) {
    emulator.behaviour().initiatingPolls(0);
    return fails(line + IMPATIENT);
  }

  Path write(String name, String text) throws IOException {
    return write(name, text.getBytes(UTF_8));
  }

  Path write(String name, byte[] bytes) throws IOException {
    Files.createDirectories(home.resolve(name).getParent());
    return Files.write(home.resolve(name), bytes);
  }

  String read(String name) throws IOException {
    return Files.readString(home.resolve(name));
  }

  List<String> list(String folder) throws IOException {
    try (Stream<Path> files = Files.list(home.resolve(folder))) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  /** The table's rows as text, in a fixed order. */
  static List<String> rows(String table) {
    return emulator.rows(table).stream().map(Object::toString).sorted().toList();
  }

  static List<Long> blocksWritten() {
    return emulator.requests(Operation.WRITE_BLOCK).stream()
        .map(Request::blockId)
        .distinct()
        .sorted()
        .toList();
  }

  static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }
}
