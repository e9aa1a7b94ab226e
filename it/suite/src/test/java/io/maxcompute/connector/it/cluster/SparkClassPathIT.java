package io.maxcompute.connector.it.cluster;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The serializers and JDKs that {@link SparkScenarios} leaves out. Each needs its own cluster. */
@Tag("clusters")
@Execution(ExecutionMode.CONCURRENT)
class SparkClassPathIT {
  @ParameterizedTest(name = "{0} on JDK {1}, Kryo: {2}")
  @CsvSource({
    "SPARK_3_5, 17, true",
    "SPARK_4, 17, true",
    "SPARK_4, 21, true",
    "SPARK_4, 25, true",
    "SPARK_4, 25, false"
  })
  void worksBesideTheJobsOwnProtobufAndLogsToTheHost(Engine engine, int version, boolean kryo)
      throws IOException {
    Optional<Path> jdk = findJdk(version);
    assumeTrue(
        jdk.isPresent(), "JDK " + version + " is not installed beside the one that runs the tests");
    Launcher launcher =
        Drivers.launcher("class-path-" + engine + "-" + version + "-" + kryo).jdk(jdk.get());

    try (Cluster cluster = new SparkCluster(launcher, engine, 1, kryo)) {
      ClassPathCheck.run(cluster, script -> script);
    }
  }

  private static Optional<Path> findJdk(int version) throws IOException {
    for (File home : new File(System.getProperty("java.home")).getParentFile().listFiles()) {
      Path release = home.toPath().resolve("release");
      if (Files.exists(release)
          && Files.readString(release).contains("JAVA_VERSION=\"" + version)) {
        return Optional.of(home.toPath());
      }
    }
    return Optional.empty();
  }
}
