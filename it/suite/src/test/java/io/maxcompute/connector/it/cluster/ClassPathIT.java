package io.maxcompute.connector.it.cluster;

import static org.junit.jupiter.api.Assumptions.abort;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The serializers and JDKs that the scenarios leave out. Each needs its own cluster. Spark 3.5 and
 * Flink 1.20 support no JDK after 17.
 */
@Tag("clusters")
class ClassPathIT {
  private static final List<Integer> NEWER_JDKS = List.of(25, 21);

  @ParameterizedTest
  @EnumSource(names = {"SPARK_3_5", "SPARK_4"})
  void sparkWithKryo(Engine engine) throws IOException {
    Launcher launcher = Drivers.launcher("kryo-" + engine);
    try (Cluster cluster = new SparkCluster(launcher, engine, 1, true)) {
      ClassPathCheck.run(cluster, script -> script);
    }
  }

  @ParameterizedTest(name = "Kryo: {0}")
  @ValueSource(booleans = {false, true})
  void spark4OnANewerJdk(boolean kryo) throws IOException {
    Launcher launcher = Drivers.launcher("newer-jdk-spark-" + kryo).jdk(newerJdk());
    try (Cluster cluster = new SparkCluster(launcher, Engine.SPARK_4, 1, kryo)) {
      ClassPathCheck.run(cluster, script -> script);
    }
  }

  @Test
  void flink2OnANewerJdk() throws IOException {
    Launcher launcher = Drivers.launcher("newer-jdk-flink").jdk(newerJdk());
    try (Cluster cluster = new FlinkCluster(launcher, Engine.FLINK_2)) {
      ClassPathCheck.run(cluster, script -> script.with("pipeline.force-kryo", "true"));
      ClassPathCheck.run(cluster, script -> script.with("pipeline.generic-types", "false"));
    }
  }

  private static Path newerJdk() throws IOException {
    File[] homes = new File(System.getProperty("java.home")).getParentFile().listFiles();
    for (int version : NEWER_JDKS) {
      for (File home : homes) {
        Path release = home.toPath().resolve("release");
        if (Files.exists(release)
            && Files.readString(release).contains("JAVA_VERSION=\"" + version)) {
          return home.toPath();
        }
      }
    }
    return abort("No JDK of " + NEWER_JDKS + " is installed beside the one that runs the tests");
  }
}
