package io.maxcompute.connector.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.cli.flags.Flag;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualTest extends CommandTest {
  private static final Path PAGE = Path.of("../docs/tunnel.md");

  @Test
  void everyCommandOnThePageRuns() throws IOException {
    emulator.sql(
        "CREATE TABLE sales (shop STRING, price DOUBLE) PARTITIONED BY (ds STRING); CREATE TABLE copy (shop STRING, price DOUBLE) PARTITIONED BY (ds STRING);"
            + "CREATE TABLE prices (shop STRING NOT NULL, price DOUBLE, PRIMARY KEY (shop)) TBLPROPERTIES ('transactional'='true')");
    write("sales.csv", "Price,Shop\n100,x\nNA,y\n");
    write("odps_config.ini", "project_name=demo\n");
    List<String> commands =
        Pattern.compile("(?s)```sh\n(.*?)```")
            .matcher(Files.readString(PAGE))
            .results()
            .flatMap(block -> block.group(1).lines())
            .toList();
    assertThat(commands).hasSizeGreaterThan(8).allMatch(command -> command.startsWith("tunnel "));
    for (String command : commands) {
      succeeds(
          "",
          Pattern.compile("\"([^\"]*)\"|(\\S+)")
              .matcher(command.replaceFirst("tunnel ", "").replaceFirst(" +# .*", ""))
              .results()
              .map(word -> word.group(word.group(1) == null ? 2 : 1))
              .toArray(String[]::new));
    }
    assertThat(rows("copy")).containsExactly("[x, 100.0, 20260101]", "[y, null, 20260101]");
    assertThat(rows("prices")).containsExactly("[x, 100.0]", "[y, null]");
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
