package io.maxcompute.connector.common.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.emulator.Emulator;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each JVM here resolves names from a file of the test's, so that none asks a name server. */
class FreshWorkerTest extends OnEmulator {
  private static final String HOSTS = "127.0.0.1 service.test\n";

  /** Reaches the API, and leaves its settings in a file. */
  static final class Driver {
    public static void main(String[] args) throws IOException {
      Map<String, String> options =
          Map.of(
              "endpoint", args[1],
              "project", Emulator.PROJECT,
              "access-key-id", Emulator.ACCESS_KEY_ID,
              "access-key-secret", Emulator.ACCESS_KEY_SECRET);
      Settings settings = Settings.builder().add(options).environment(Map.of()).build();
      MaxCompute.connect(settings).tables().describe(TableId.parse("t", settings));
      try (var out = new ObjectOutputStream(Files.newOutputStream(Path.of(args[0])))) {
        out.writeObject(settings);
      }
    }
  }

  /** Reads the table with the settings in that file. */
  static final class Worker {
    public static void main(String[] args) throws IOException, ClassNotFoundException {
      // The JVM would remember the failed look-up for ten seconds.
      Security.setProperty("networkaddress.cache.negative.ttl", "0");
      try (var in = new ObjectInputStream(Files.newInputStream(Path.of(args[0])))) {
        System.out.println(Jobs.read(MaxCompute.connect((Settings) in.readObject()), "t"));
      }
    }
  }

  @TempDir Path folder;

  @Test
  void aWorkerOutlastsANameOutageThatWouldPassForATypingError() throws Exception {
    EMULATOR.insert("t", Jobs.ids(1, 1));
    Path hosts = Files.writeString(folder.resolve("hosts"), HOSTS);
    assertThat(start(Driver.class, hosts).waitFor()).isZero();

    Files.writeString(hosts, "");
    Process worker = start(Worker.class, hosts);
    StringBuilder output = new StringBuilder();
    try (BufferedReader lines = worker.inputReader(StandardCharsets.UTF_8)) {
      int failures = 0;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        output.append(line).append('\n');
        if (line.contains("UnknownHostException") && ++failures == Failure.UNREACHABLE.mostTries) {
          Files.writeString(hosts, HOSTS);
        }
      }
    } finally {
      worker.destroy();
    }
    assertThat(output).contains("UnknownHostException", "[[1, v1]]");
  }

  private Process start(Class<?> main, Path hosts) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Djdk.net.hosts.file=" + hosts,
            "-cp",
            System.getProperty("java.class.path"),
            main.getName(),
            folder.resolve("settings").toString(),
            EMULATOR.endpoint().replace("127.0.0.1", "service.test"))
        .redirectErrorStream(true)
        .start();
  }
}
