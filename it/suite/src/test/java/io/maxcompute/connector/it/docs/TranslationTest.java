package io.maxcompute.connector.it.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Chinese README must not drift from the English one. */
class TranslationTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = ';',
      value = {
        "snippets; (?s)```.*?```",
        "links; \\]\\((?!README)[^)]+\\)",
        "figures; \\d[\\d,.]*( s\\b| ms| MB|×)",
        "versions; \\d+\\.\\d+\\.\\d+"
      })
  void bothReadmesHaveTheSame(String what, String pattern) throws IOException {
    assertThat(find(pattern, "README.zh-CN.md"))
        .as(what)
        .isNotEmpty()
        .isEqualTo(find(pattern, "README.md"));
  }

  private static List<String> find(String pattern, String page) throws IOException {
    return Pattern.compile(pattern)
        .matcher(Files.readString(Path.of("../..", page)))
        .results()
        .map(MatchResult::group)
        .toList();
  }
}
