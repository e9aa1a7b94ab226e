package io.maxcompute.connector.it.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TroubleshootingTest {
  private static final Path ROOT = Path.of("../..");

  /** These come from an engine, the JVM or the service, or are put together from parts. */
  private static final Pattern NOT_IN_OUR_SOURCE =
      Pattern.compile(".*'maxcompute'|.*: maxcompute|is full scan.*|Check '(tunnel\\.)?endpoint'");

  @Test
  void everyQuotedMessageIsInTheSource() throws IOException {
    StringBuilder source = new StringBuilder();
    for (String module :
        List.of("connector-common", "connector-spark", "connector-flink", "tunnel-cli")) {
      try (Stream<Path> files = Files.walk(ROOT.resolve(module).resolve("src/main"))) {
        for (Path file : files.filter(each -> each.toString().endsWith(".java")).toList()) {
          source.append(Files.readString(file).replaceAll("\"\\s*\\+\\s*\"", ""));
        }
      }
    }
    List<String> messages =
        Pattern.compile("(?m)^- `(.+?)`")
            .matcher(Files.readString(ROOT.resolve("docs/troubleshooting.md")))
            .results()
            .map(entry -> entry.group(1))
            .toList();

    assertThat(messages)
        .hasSizeGreaterThan(40)
        .filteredOn(message -> source.indexOf(message) < 0)
        .allMatch(NOT_IN_OUR_SOURCE.asMatchPredicate());
  }
}
