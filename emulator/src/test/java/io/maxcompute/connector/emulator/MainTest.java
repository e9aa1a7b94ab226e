package io.maxcompute.connector.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The flags of the process. */
class MainTest {
  @Test
  void givesTheProjectSchemasAndTheTenantTheirSyntax(@TempDir Path folder) throws Exception {
    Path init =
        Files.writeString(
            folder.resolve("init.sql"), "CREATE SCHEMA s; CREATE TABLE s.a (id BIGINT);");

    try (Emulator emulator =
        Main.start("--port", "0", "--schemas", "--schema-syntax", "--init", init.toString())) {
      new Sdk(emulator).sql("CREATE TABLE s.b (id BIGINT);");

      assertThat(emulator.tables("demo", "s")).containsExactly("a", "b");
    }
  }
}
