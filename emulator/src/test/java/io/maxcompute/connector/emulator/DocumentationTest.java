package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's snippets, and holds the manual to the lines that ran. */
class DocumentationTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  static String manual() throws IOException {
    return Files.readString(Path.of("../docs/emulator.md"));
  }

  @Test
  void aJobIsSetUpAndChecked() throws Exception {
    emulator.sql("CREATE TABLE sales (id BIGINT, item STRING) PARTITIONED BY (ds STRING)");
    emulator.insert("sales", "ds=20260101", List.of(row(1, "tea"), row(2, null)));

    runJob(emulator.options()); // endpoint, project and key, as connector options

    assertThat(emulator.rows("sales", "ds=20260102")).containsExactly(row(3L, null));
    assertThat(emulator.requests(Operation.COMMIT_UPLOAD)).hasSize(1);
  }

  @Test
  void aCommitLosesItsReply() throws Exception {
    emulator.sql("CREATE TABLE sales (id BIGINT) PARTITIONED BY (ds STRING)");
    emulator.faults().on(Operation.COMMIT_UPLOAD).once().inject(Fault.drop().afterApplying());

    assertThatThrownBy(() -> runJob(emulator.options())).isInstanceOf(Exception.class);

    assertThat(emulator.count("sales")).isEqualTo(1);
  }

  @Test
  void theClockEndsALifecycle() {
    emulator.sql("CREATE TABLE scratch (id BIGINT) LIFECYCLE 1");
    emulator.clock().advance(Duration.ofDays(2));

    assertThat(emulator.tables()).isEmpty();
  }

  @Test
  void theProcessStartsWithItsTables(@TempDir Path folder) throws IOException {
    Path init = Files.writeString(folder.resolve("shop.sql"), block("sql"));
    String[] flags =
        Stream.of(block("sh").strip().split(" "))
            .skip(3)
            .map(word -> word.equals("shop.sql") ? init.toString() : word.replace("8080", "0"))
            .toArray(String[]::new);
    try (Emulator process = Main.start(flags)) {
      assertThat(process.rows("sales")).containsExactly(row(1L, "tea"));
    }
  }

  private static String block(String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\\R(.*?)```")
        .matcher(manual())
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  @Test
  void everyJavaSnippetIsInThisClass() throws IOException {
    String source =
        Files.readString(
            Path.of("src/test/java", getClass().getName().replace('.', '/') + ".java"));

    assertThat(Pattern.compile("(?s)```java\\R(.*?)```").matcher(manual()).results())
        .isNotEmpty()
        .allSatisfy(snippet -> assertThat(source).containsIgnoringWhitespaces(snippet.group(1)));
  }

  private static void runJob(Map<String, String> options) throws Exception {
    Sdk sdk = new Sdk(options);
    sdk.sql("ALTER TABLE sales ADD PARTITION (ds='20260102');");
    UploadSession upload =
        sdk.tunnel.createUploadSession("demo", "sales", new PartitionSpec("ds=20260102"));
    Sdk.writeIds(upload, 0, 3);
    upload.commit();
  }
}
