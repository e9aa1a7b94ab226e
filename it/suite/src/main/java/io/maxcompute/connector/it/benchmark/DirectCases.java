package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The decoder on its own. */
final class DirectCases {
  private DirectCases() {}

  static Remote<Direct> start(Bench bench) throws IOException {
    List<Path> jars = List.of(Drivers.suiteJar(), bench.spark().connector(), Bench.sdkJars());
    return new Remote<>(
        bench
            .launcher("direct")
            .java(List.of("-cp", Launcher.classPath(jars), DirectMain.class.getName())),
        Direct.class);
  }

  static void decode(Bench bench) throws IOException {
    String table = bench.load(Dataset.LINEITEM).table;
    long rows = bench.emulator().count(table);
    try (Remote<Direct> client = start(bench)) {
      long[] decoded = client.get().decode(table);
      Bench.requireSame(
          "The decoder", List.of(client.get().drain(table), rows), List.of(decoded[0], decoded[1]));
      bench.compare(
          "decode",
          "Decoding uncompressed Arrow",
          rows,
          client,
          List.of(
              Side.connector(() -> client.get().decode(table)),
              new Side("Draining the socket", 0.7, () -> client.get().drain(table))));
    }
  }
}
