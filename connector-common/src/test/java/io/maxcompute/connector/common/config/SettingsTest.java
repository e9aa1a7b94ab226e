package io.maxcompute.connector.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static Settings of(Map<String, String> options) {
    return Settings.builder().add(options).environment(Map.of()).build();
  }

  @ParameterizedTest
  @ValueSource(strings = {"access-key-id", "accessKeyId", "ACCESS_KEY_ID", "access.key.id"})
  void keysMatchInAnySpelling(String key) {
    assertThat(of(Map.of(key, " id ")).get(Options.ACCESS_KEY_ID)).isEqualTo("id");
  }

  @ParameterizedTest
  @CsvSource({
    "partiton, Did you mean 'partition'?",
    "compression, Did you mean 'tunnel.compression'?",
    "overwite, Did you mean 'overwrite'?",
    "odps.sql.timezone, write 'sql.odps.sql.timezone'",
    "zzz, The options are: endpoint"
  })
  void unknownKeysGetASuggestion(String key, String hint) {
    assertThatThrownBy(() -> of(Map.of(key, "x")))
        .isInstanceOf(OptionException.class)
        .hasMessageContaining("Unknown option '" + key + "'")
        .hasMessageContaining(hint);
  }

  @ParameterizedTest
  @CsvSource({
    "tunnel.compression, lz5, Did you mean 'lz4'?",
    "scan.streams, 0, from 1 to 16",
    "scan.split-size, 3 parsecs, such as 64MB",
    "scan.split-size, 999999999999999999tb, such as 64MB",
    "retry.timeout, 30, with a unit",
    "tunnel.timeout, 0s, at least 1 ms",
    "sink.done-marker, yes, true or false",
    "partition.time-extractor.timestamp-formatter, yyyyMMddhh, write HH",
    "endpoint, service.example/api, starts with https://",
    "table, ' ', it is empty"
  })
  void badValuesFailAtOnceNamingTheKey(String key, String value, String expected) {
    assertThatThrownBy(() -> of(Map.of(key, value)))
        .hasMessageContainingAll("'" + key + "'", expected);
  }

  @Test
  void sizesAndDurationsTakeUnits() {
    Settings settings =
        of(
            Map.of(
                "scan.split-size", "1.5 GiB", "retry.timeout", "2 MIN", "sink.buffer-size", "77"));
    assertThat(settings.get(Options.SPLIT_SIZE)).isEqualTo(1_610_612_736L);
    assertThat(settings.get(Options.RETRY_TIMEOUT)).isEqualTo(Duration.ofSeconds(120));
    assertThat(settings.get(Options.BUFFER_SIZE)).isEqualTo(77);
  }

  @Test
  void optionBeatsCatalogBeatsFileBeatsEnvironment(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("odps_config.ini");
    Files.writeString(
        file,
        "\uFEFFproject_name = file \r\nend_point=http://127.0.0.1:1/api/\r\nquota_name=file\r\n"
            + "schema_name=file\r\naccess_id=\r\nlog_view_host=x\r\nset.odps.sql.timezone=UTC");
    Settings settings =
        Settings.builder()
            .add(Map.of("schema", "option", "path", "ignored"))
            .add(
                Map.of(
                    "schema", "catalog", "tunnel.quota", "catalog", "config-file", file.toString()))
            .allow(List.of("path"))
            .environment(
                Map.of(
                    "MAXCOMPUTE_PROJECT",
                    "environment",
                    "ALIBABA_CLOUD_ACCESS_KEY_ID",
                    "environment"))
            .build();
    assertThat(settings.get(Options.SCHEMA)).isEqualTo("option");
    assertThat(settings.get(Options.TUNNEL_QUOTA)).isEqualTo("catalog");
    assertThat(settings.get(Options.PROJECT)).isEqualTo("file");
    assertThat(settings.get(Options.ENDPOINT)).hasToString("http://127.0.0.1:1/api");
    assertThat(settings.get(Options.ACCESS_KEY_ID)).isEqualTo("environment");
    assertThat(settings.sqlSettings())
        .isEqualTo(Map.of("odps.sql.timezone", "UTC", "odps.task.wlm.quota", "file"));
  }

  @Test
  void aKeyNeverTakesTheTokenOfAnotherAccount() {
    Settings settings =
        Settings.builder()
            .add(Map.of("access-key-id", "mine", "access-key-secret", "s"))
            .add(Map.of("credentials.provider", "chain"))
            .environment(
                Map.of("ALIBABA_CLOUD_ACCESS_KEY_ID", "other", "ALIBABA_CLOUD_SECURITY_TOKEN", "t"))
            .build();
    assertThat(settings.toMap()).containsOnlyKeys("access-key-id", "access-key-secret");
  }

  @Test
  void secretsStayOutOfTextAndErrors() {
    assertThat(of(Map.of("accessKeySecret", "hush", "security-token", "hush")).toString())
        .doesNotContain("hush");
    assertThatThrownBy(() -> of(Map.of("security-token", "hush\r\nX: y")))
        .message()
        .doesNotContain("hush");
    assertThatThrownBy(() -> of(Map.of("endpoint", "http://me:hush@host/api")))
        .message()
        .doesNotContain("hush");
  }

  @Test
  void contradictionsAreRefused() {
    assertThatThrownBy(() -> of(Map.of("table", "t", "query", "SELECT 1")))
        .hasMessageContaining("exclude each other");
    assertThatThrownBy(() -> of(Map.of("sink.mode", "direct", "sinkMode", "staged")))
        .hasMessageContaining("given twice");
    assertThatThrownBy(() -> of(Map.of()).get(Options.ENDPOINT))
        .hasMessageContaining("MAXCOMPUTE_ENDPOINT");
  }

  @Test
  void theManualListsEveryOptionAsDeclared() throws IOException {
    StringBuilder table = new StringBuilder();
    for (Option<?> option : Options.all()) {
      String others =
          Stream.of(option.configFileKey(), option.environmentVariable())
              .filter(Objects::nonNull)
              .map(name -> "`" + name + "`")
              .collect(Collectors.joining(", "));
      String standard = option.defaultText() == null ? "" : "`" + option.defaultText() + "`";
      table.append(
          "| `%s` | %s | %s | %s |\n"
              .formatted(option.key(), option.description(), standard, others));
    }
    // Left where it can be pasted from.
    Files.writeString(Path.of("target", "options-table.md"), table);
    assertThat(Files.readString(Path.of("..", "docs", "options.md")))
        .contains("---|\n" + table + "\n");
  }
}
