package io.maxcompute.connector.examples.launcher;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A line of Spark or Flink, and where the build leaves its jars. */
public enum Engine {
  SPARK_3_5("spark-3.5", "maxcompute-spark-3.5_2.12"),
  SPARK_4("spark-4", "maxcompute-spark-4_2.13"),
  FLINK_1_20("flink-1.20", "maxcompute-flink-1.20"),
  FLINK_2("flink-2", "maxcompute-flink-2");

  private final String label;
  private final String artifact;

  Engine(String label, String artifact) {
    this.label = label;
    this.artifact = artifact;
  }

  public static Engine named(String label) {
    for (Engine engine : values()) {
      if (engine.label.equals(label)) {
        return engine;
      }
    }
    throw new IllegalArgumentException(
        "There is no engine '" + label + "'. Choose from " + Arrays.toString(values()) + ".");
  }

  /** The checkout. */
  public static Path root() {
    return Path.of(System.getProperty("project.root", "")).toAbsolutePath();
  }

  /** Something that the build made, by its path in the checkout. */
  public static Path built(String path) {
    Path file = root().resolve(path);
    if (!Files.exists(file)) {
      throw new IllegalStateException(file + " is missing. Run 'mvn -DskipTests package'.");
    }
    return file;
  }

  public boolean isSpark() {
    return label.startsWith("spark");
  }

  /** The folder of the engine's own jars. */
  public Path libraries() {
    return built("examples/engines/" + label + "/target/jars");
  }

  public Path connector() {
    return built("target/dist/" + artifact + ".jar");
  }

  /** The connector for this line among the jars of another build. */
  public Path connectorIn(Path folder) {
    return built(folder.toAbsolutePath().resolve(artifact + ".jar").toString());
  }

  public Path examples() {
    String kind = isSpark() ? "spark" : "flink";
    return built("examples/" + kind + "/target/maxcompute-examples-" + kind + ".jar");
  }

  @Override
  public String toString() {
    return label;
  }
}
