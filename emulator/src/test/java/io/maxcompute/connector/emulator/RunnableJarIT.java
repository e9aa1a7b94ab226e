package io.maxcompute.connector.emulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.aliyun.odps.data.Record;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import com.aliyun.odps.tunnel.TableTunnel.UpsertSession;
import com.aliyun.odps.tunnel.io.CompressOption;
import com.aliyun.odps.tunnel.io.CompressOption.CompressAlgorithm;
import com.aliyun.odps.tunnel.streams.UpsertStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.testcontainers.images.builder.ImageFromDockerfile;

/** The packaged jars, as users run them. */
@Timeout(300)
class RunnableJarIT {
  private static final Path RUNNABLE = Path.of(System.getProperty("runnable.jar"));

  @Test
  void theLibraryKeepsEveryClassInItsOwnPackage() throws IOException {
    try (JarFile jar = new JarFile(System.getProperty("library.jar"))) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
          .anyMatch(name -> name.contains("/shaded/netty/"))
          .allMatch(
              name ->
                  name.matches(
                      "io/maxcompute/connector/emulator/.*|META-INF/(MANIFEST.MF|LICENSE|NOTICE|maven/io.maxcompute.*)"));
    }
  }

  @Test
  void runsAloneWithEveryCodecUpsertsAndQueries(@TempDir Path folder) throws Exception {
    Path init =
        Files.writeString(
            folder.resolve("init.sql"),
            """
            \uFEFFCREATE TABLE t (id BIGINT);\r
            CREATE TABLE d (k BIGINT NOT NULL, s STRING NOT NULL, PRIMARY KEY (k, s))
            TBLPROPERTIES ('transactional'='true'); -- a comment""");
    Process process =
        run(
            "--port",
            "0",
            "--init",
            init.toString(),
            "--no-limits",
            "--stream-rate",
            "10MB",
            "--latency",
            "1ms");
    try {
      String line = process.inputReader(UTF_8).readLine();
      assertThat(line).startsWith("MaxCompute emulator listening at http://127.0.0.1:");
      Sdk sdk = new Sdk(Emulator.options(line.substring(line.indexOf("http"))));
      UploadSession upload = sdk.upload("t");
      Sdk.writeIds(upload, 0, 1, 2);
      upload.commit();
      try (UpsertSession session = sdk.tunnel.buildUpsertSession("demo", "d").build()) {
        try (UpsertStream stream = session.buildUpsertStream().build()) {
          Record record = session.newRecord();
          record.set(0, 2L);
          record.set(1, "two");
          stream.upsert(record);
        }
        session.commit(false);
      }

      // Each twice, since the second answer is replayed from memory.
      for (String codec : List.of("SNAPPY", "LZ4_FRAME", "ZSTD", "SNAPPY", "LZ4_FRAME", "ZSTD")) {
        CompressOption compression = Sdk.compression(CompressAlgorithm.valueOf("ODPS_" + codec));
        assertThat(Sdk.drain(sdk.download("t").openRecordReader(0, 9, compression)))
            .isEqualTo(Sdk.ids(1, 2));
      }
      sdk.sql("INSERT OVERWRITE TABLE t SELECT id * 10 FROM t JOIN d ON id = k;");
      assertThat(
              Sdk.drain(
                  sdk.download("t")
                      .openRecordReader(0, 9, Sdk.compression(CompressAlgorithm.ODPS_ZSTD))))
          .isEqualTo(Sdk.ids(20));
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--prot, 1, Unknown option",
    "--latency, 50, Invalid value for --latency",
    "--init, absent.sql, Cannot read absent.sql"
  })
  void explainsABadFlag(String flag, String value, String message) throws Exception {
    Process process = run(flag, value);

    assertThat(process.getInputStream()).asString(UTF_8).startsWith(message);
    assertThat(process.waitFor()).isEqualTo(2);
  }

  @Test
  void runsInAContainer() throws Exception {
    Assumptions.assumeTrue(
        System.getenv("DOCKER_HOST") != null || Files.exists(Path.of("/var/run/docker.sock")),
        "No Docker engine");
    String image =
        new ImageFromDockerfile()
            .withFileFromPath("Dockerfile", Path.of("Dockerfile"))
            .withFileFromPath(RUNNABLE.getFileName().toString(), RUNNABLE)
            .get();
    try (EmulatorContainer container = new EmulatorContainer(image)) {
      container.start();
      Sdk sdk = new Sdk(container.options());
      sdk.sql("CREATE TABLE t AS SELECT 7L AS id;");

      assertThat(Sdk.drain(sdk.download("t").openRecordReader(0, 1))).isEqualTo(Sdk.ids(7));
    }
  }

  private static Process run(String... flags) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-jar",
                RUNNABLE.toString()));
    command.addAll(List.of(flags));
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }
}
