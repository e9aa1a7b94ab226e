package io.maxcompute.connector.it.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.EmulatorExtension;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.LocalEngines;
import io.maxcompute.connector.it.driver.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the examples of the pages that cover both engines. A SQL block's first line names where it
 * runs, and a text block is the result of the block before it.
 */
class ExamplesOnEnginesIT {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private static final Pattern BLOCK = Pattern.compile("(?s)```(\\w+)\n(?:-- (\\w+)\n)?(.*?)```");
  private static final Pattern FLINK_SETTING = Pattern.compile("SET '(.*)' = '(.*)';");

  private final Map<String, String> sparkSettings = new HashMap<>();

  @ParameterizedTest
  @ValueSource(strings = {"types.md", "migration.md"})
  void everyExampleGivesWhatThePageShows(String name) throws IOException {
    String page =
        Files.readString(Engine.root().resolve("docs").resolve(name))
            .replaceAll("https://service\\.[\\w.-]+/api", emulator.endpoint())
            .replace(
                "'project' = 'demo'",
                "'project' = 'demo', 'access-key-id' = '%s', 'access-key-secret' = '%s'"
                    .formatted(Emulator.ACCESS_KEY_ID, Emulator.ACCESS_KEY_SECRET));
    assertThat(page).as("every endpoint is the emulator's").doesNotContain("aliyun");
    emulator.options().forEach((key, value) -> sparkSettings.put("spark.maxcompute." + key, value));

    List<String> results = new ArrayList<>();
    List<String> shown = new ArrayList<>();
    for (MatchResult block : BLOCK.matcher(page).results().toList()) {
      String text = block.group(3);
      switch (Objects.requireNonNullElse(block.group(2), block.group(1))) {
        case "MaxCompute" -> emulator.sql(text);
        case "properties" ->
            text.lines()
                .map(line -> line.split("=", 2))
                .forEach(pair -> sparkSettings.put(pair[0], pair[1]));
        case "Spark" -> results.add(query(Engine.SPARK_4, sparkSettings, text));
        case "Flink" -> results.add(queryFlink(text));
        case "text" -> shown.add(text.strip());
        default -> throw new AssertionError("Cannot run " + block.group());
      }
    }
    assertThat(results).isNotEmpty().isEqualTo(shown);
  }

  /** SET belongs to Flink's SQL client, so here it becomes a setting of the script. */
  private static String queryFlink(String sql) {
    Map<String, String> settings = new HashMap<>();
    FLINK_SETTING.matcher(sql).results().forEach(set -> settings.put(set.group(1), set.group(2)));
    return query(Engine.FLINK_2, settings, FLINK_SETTING.matcher(sql).replaceAll(""));
  }

  private static String query(Engine engine, Map<String, String> settings, String sql) {
    Script script =
        new Script(
            UUID.randomUUID().toString(),
            emulator.options(),
            settings,
            List.of(sql.strip().split(";")));
    return LocalEngines.of(engine).query(script).stream()
        .map(row -> String.valueOf(row.get(0)))
        .collect(Collectors.joining("\n"));
  }
}
