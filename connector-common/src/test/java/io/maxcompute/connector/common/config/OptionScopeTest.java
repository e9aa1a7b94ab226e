package io.maxcompute.connector.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Options in operations that they do not apply to, and keys of other connectors. */
class OptionScopeTest {
  private static SettingsBuilder layers() {
    return Settings.builder().environment(Map.of());
  }

  @ParameterizedTest
  @CsvSource({
    "sink.done-marker, true, SPARK, STREAM_OVERWRITE",
        "sink.delivery-guarantee, at-least-once, FLINK, STREAM_UPSERT",
    "sink.mode, staged, SPARK, BATCH_UPSERT", "sink.mode, STAGED, FLINK, STREAM_APPEND",
    "sink.delete-column, gone, SPARK, BATCH_DELTA_OVERWRITE",
        "sink.delete-column, gone, FLINK, BATCH_READ",
    "sink.sequence-column, at, SPARK, BATCH_WRITE",
        "sink.unknown-session, skip, COMMAND, BATCH_WRITE",
    "scan.start-partition, ds=a, SPARK, BATCH_READ",
        "scan.max-partitions-per-trigger, 1, FLINK, STREAM_READ"
  })
  void anOptionThatWouldDoNothingIsRefusedUnlessItIsADefault(
      String key, String value, FrontEnd frontEnd, Operation operation) {
    Map<String, String> option = Map.of(key, value);

    for (SettingsBuilder given : List.of(layers().add(option), layers().addTable(option))) {
      assertThatThrownBy(() -> given.build().forOperation(frontEnd, operation))
          .isInstanceOf(OptionException.class)
          .hasMessageContainingAll(key, "does not apply");
    }
    Settings catalog = layers().addDefaults(option).build();
    assertThat(layers().add(catalog).build().forOperation(frontEnd, operation).toMap()).isEmpty();
  }

  @Test
  void aTableHoldsOptionsForBothItsReadsAndItsWrites() {
    Map<String, String> both = Map.of("sink.mode", "staged", "scan.discovery-interval", "1s");
    Settings table = layers().addTable(both).build();

    assertThat(table.forOperation(FrontEnd.FLINK, Operation.BATCH_WRITE).toMap())
        .containsOnlyKeys("sink.mode");
    assertThat(table.forOperation(FrontEnd.FLINK, Operation.STREAM_READ).toMap())
        .containsOnlyKeys("scan.discovery-interval");
    assertThat(table.forOperation(FrontEnd.FLINK, Operation.LOOKUP).toMap()).isEmpty();
    assertThatThrownBy(
            () -> layers().add(both).build().forOperation(FrontEnd.FLINK, Operation.BATCH_WRITE))
        .hasMessageContaining("scan.discovery-interval");
  }

  @Test
  void aValueThatChangesNothingIsTakenAnywhere() {
    Settings settings =
        layers().add(Map.of("sink.done-marker", "FALSE", "sink.mode", "direct")).build();

    assertThat(settings.forOperation(FrontEnd.SPARK, Operation.STREAM_UPSERT)).isEqualTo(settings);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "odps.access.key",
        "accessKey",
        "sql.odps.access.key",
        "sql.access-key-secret",
        "odps.my.secret"
      })
  void aSecretIsNeverSteeredIntoASqlSetting(String key) {
    assertThatThrownBy(() -> layers().add(Map.of(key, "canary")).build())
        .hasMessageContaining("access-key-secret")
        .message()
        .doesNotContain("canary", "write 'sql.");
  }

  @Test
  void eachVendorKeyInTheManualIsAnsweredWithItsNameHere() throws IOException {
    List<List<String>> rows =
        Files.readAllLines(Path.of("..", "docs", "migration.md")).stream()
            .filter(line -> line.startsWith("| `"))
            .map(
                line ->
                    Pattern.compile("`(.+?)`")
                        .matcher(line)
                        .results()
                        .map(match -> match.group(1))
                        .toList())
            .filter(keys -> Options.find(keys.get(0)).isPresent())
            .toList();

    assertThat(rows).hasSizeGreaterThan(10);
    for (List<String> keys : rows) {
      keys.stream()
          .filter(key -> Options.find(key).isEmpty())
          .forEach(
              key ->
                  assertThatThrownBy(() -> layers().add(Map.of(key, "x")).build())
                      .hasMessageContaining("Here it is '" + keys.get(0) + "'"));
    }
  }
}
