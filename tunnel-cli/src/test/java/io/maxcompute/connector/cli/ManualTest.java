package io.maxcompute.connector.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualTest extends CommandTest {
  private static final Path PAGE = Path.of("../docs/tunnel.md");
  private static final String FAILS = " # fails halfway";

  private static final Pattern BLOCK = Pattern.compile("(?s)(.*?)```(\\w+)\n(.*?)```");
  private static final Pattern FILE_NAME = Pattern.compile("`([^` ]+\\.(csv|ini))`");
  private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|\\S+");

  @Test
  void everyExampleRunsAndPrintsWhatThePageShows() throws IOException {
    assertThat(runExamples(PAGE)).isGreaterThan(12);
    assertThat(rows("archive"))
        .containsExactly(
            "[east, 7.0, 20260102]", "[north, 100.0, 20260101]", "[south, null, 20260101]");
    assertThat(read("ranking/unload_0_1.csv")).isEqualTo("north\n");
    assertThat(runExamples(PAGE.resolveSibling("troubleshooting.md"))).isPositive();
  }

  /** Returns the number of commands. A text block is the output of the command before it. */
  private int runExamples(Path page) throws IOException {
    List<String> outputs = new ArrayList<>();
    for (Matcher block = BLOCK.matcher(Files.readString(page));
        block.lookingAt();
        block.region(block.end(), block.regionEnd())) {
      String text = block.group(3);
      switch (block.group(2)) {
        case "sql" -> emulator.sql(text);
        case "csv", "ini" -> write(lastFileName(block.group(1)), text);
        case "sh" -> text.lines().forEach(command -> outputs.add(run(command)));
        case "text" -> assertThat(outputs).last().isEqualTo(text);
        default -> assertThat(text).as("only the pipe is left to UploadTest").contains("pipefail");
      }
    }
    return outputs.size();
  }

  private static String lastFileName(String prose) {
    return FILE_NAME.matcher(prose).results().reduce((first, last) -> last).orElseThrow().group(1);
  }

  private String run(String command) {
    assertThat(command).startsWith("tunnel ");
    if (command.endsWith(FAILS)) {
      return failsAt(Operation.WRITE_BLOCK, command.replace("tunnel ", "").replace(FAILS, ""));
    }
    return succeeds(
            "",
            WORD.matcher(command)
                .results()
                .skip(1)
                .map(word -> word.group().replace("\"", ""))
                .toArray(String[]::new))
        .out();
  }

  @Test
  void everyFlagIsOnThePage() throws IOException {
    String page = Files.readString(PAGE);
    assertThat(Flag.values())
        .allSatisfy(
            flag ->
                assertThat(flag.names())
                    .anyMatch(
                        name ->
                            page.contains("`" + name + "`") || page.contains("`" + name + " ")));
  }
}
