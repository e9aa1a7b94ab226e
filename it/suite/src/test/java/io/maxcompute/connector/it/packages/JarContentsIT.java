package io.maxcompute.connector.it.packages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.examples.launcher.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the released jars hold. */
class JarContentsIT {
  private static final String OURS = "io/maxcompute/connector/";
  private static final String SHADED = OURS + "shaded/";
  private static final String CREDITS = "META-INF/maxcompute/THIRD-PARTY.txt";
  private static final String METADATA =
      "META-INF/(MANIFEST.MF|LICENSE.*|NOTICE.*|maxcompute/.*|maven/io.maxcompute.*)";

  @ParameterizedTest
  @EnumSource
  void aConnectorAddsNothingOutsideItsOwnPackage(Engine engine) throws IOException {
    // Flink finds the probe of declared options by the two names that its old factories have had.
    List<String> services =
        engine.isSpark()
            ? List.of("org.apache.spark.sql.sources.DataSourceRegister")
            : List.of(
                "org.apache.flink.table.factories.Factory",
                "org.apache.flink.table.factories.TableFactory",
                "org.apache.flink.table.legacy.factories.TableFactory");

    assertThat(files(engine.connector()))
        .filteredOn(name -> !name.startsWith(OURS) && !name.matches(METADATA))
        .containsExactlyInAnyOrderElementsOf(
            services.stream().map(name -> "META-INF/services/" + name).toList());
    assertThat(files(engine.connector()))
        .noneMatch(name -> name.startsWith(OURS + (engine.isSpark() ? "flink" : "spark")))
        .noneMatch(name -> name.startsWith(OURS + "emulator"));
    assertThat(Files.size(engine.connector())).isLessThan(25_000_000);
  }

  @ParameterizedTest
  @EnumSource
  void aConnectorCreditsEverythingThatItBundles(Engine engine) throws IOException {
    assertCredited(engine.connector(), CREDITS);
    assertThat(text(engine.connector(), "META-INF/LICENSE")).contains("Apache License");
    assertThat(text(engine.connector(), "META-INF/NOTICE"))
        .contains("Apache HttpComponents Core", "Arrow");
  }

  @ParameterizedTest
  @EnumSource
  void anOldJvmCanLoadTheFirstServiceOfAConnector(Engine engine) throws IOException {
    String service =
        engine.isSpark()
            ? "org.apache.spark.sql.sources.DataSourceRegister"
            : "org.apache.flink.table.factories.Factory";
    assertJava8(
        engine.connector(),
        text(engine.connector(), "META-INF/services/" + service).lines().findFirst().orElseThrow());
  }

  @ParameterizedTest
  @ValueSource(strings = {"spark-3.5_2.12", "flink-1.20", "flink-2", "tunnel"})
  void java11CanLoadEveryClass(String artifact) throws IOException {
    Path jar = Engine.built("target/dist/maxcompute-" + artifact + ".jar");
    try (JarFile opened = new JarFile(jar.toFile())) {
      assertThat(files(jar))
          .filteredOn(name -> name.endsWith(".class"))
          .isNotEmpty()
          .allSatisfy(
              name -> assertThat(classVersion(opened, name)).as(name).isLessThanOrEqualTo(55));
    }
  }

  @Test
  void anOldJvmCanLoadTheCommandsMainClass() throws IOException {
    Path command = Engine.built("target/dist/maxcompute-tunnel.jar");
    try (JarFile opened = new JarFile(command.toFile())) {
      assertJava8(command, opened.getManifest().getMainAttributes().getValue("Main-Class"));
    }
  }

  @Test
  void theCommandCreditsEverythingThatItBundles() throws IOException {
    Path command = Engine.built("target/dist/maxcompute-tunnel.jar");

    assertCredited(command, CREDITS, "META-INF/maxcompute/THIRD-PARTY-tunnel.txt");
    assertThat(text(command, "META-INF/LICENSE")).contains("Apache License", "MIT License");
    assertThat(text(command, "META-INF/NOTICE")).contains("Arrow", "FastDoubleParser");
  }

  @Test
  void theEmulatorCarriesItsLicenceAndNotices() throws IOException {
    Path emulator = Engine.built("target/dist/maxcompute-emulator.jar");

    assertThat(text(emulator, "META-INF/LICENSE")).contains("Apache License");
    assertThat(text(emulator, "META-INF/NOTICE")).contains("Netty", "DuckDB");
  }

  /** A line of the lists that starts with a package's name credits the classes under it. */
  private static void assertCredited(Path jar, String... lists) throws IOException {
    List<String> credited = new ArrayList<>();
    for (String list : lists) {
      text(jar, list)
          .lines()
          .map(line -> line.split(" ")[0])
          .filter(word -> word.matches("[a-z][a-z0-9.]+"))
          .forEach(name -> credited.add(name.replace('.', '/') + "/"));
    }
    assertThat(files(jar).stream().map(name -> name.replace(SHADED, "")))
        .filteredOn(name -> !name.startsWith(OURS) && name.endsWith(".class"))
        .isNotEmpty()
        .filteredOn(name -> credited.stream().noneMatch(name::startsWith))
        .isEmpty();
  }

  private static void assertJava8(Path jar, String entryPoint) throws IOException {
    try (JarFile opened = new JarFile(jar.toFile())) {
      for (String name : List.of(entryPoint.replace('.', '/'), OURS + "common/JavaCheck")) {
        assertThat(classVersion(opened, name + ".class")).as(name).isEqualTo(52);
      }
    }
  }

  private static int classVersion(JarFile jar, String name) throws IOException {
    return jar.getInputStream(jar.getEntry(name)).readNBytes(8)[7];
  }

  private static List<String> files(Path jar) throws IOException {
    try (JarFile opened = new JarFile(jar.toFile())) {
      return opened.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName).toList();
    }
  }

  private static String text(Path jar, String name) throws IOException {
    try (JarFile opened = new JarFile(jar.toFile())) {
      assertThat(opened.getEntry(name)).as(name).isNotNull();
      return new String(opened.getInputStream(opened.getEntry(name)).readAllBytes(), UTF_8);
    }
  }
}
