package io.maxcompute.connector.it.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@code tunnel} command beside a loop over the SDK's records. Each run is a new JVM. */
final class TunnelCase {
  private static final Dataset DATA = Dataset.LINEITEM;
  private static final double TARGET = 2;
  private static final String LOOP = "Loop over SDK records";

  /** Java cannot get the CPU time of a process that has ended, so the shell measures it. */
  private static final String TIMED =
      "LC_NUMERIC=C TIMEFORMAT='%U %S'; { time \"$@\" >&3 2>&3; } 3>&2 2>&1";

  private final Bench bench;
  private final Launcher launcher;
  private final Path input;
  private long cpuNanos;

  private TunnelCase(Bench bench) throws IOException {
    this.bench = bench;
    launcher = bench.launcher("tunnel", "-Xmx256m");
    input = launcher.temporaryFiles().resolve("input.csv");
  }

  static void run(Bench bench) throws IOException {
    TunnelCase tunnel = new TunnelCase(bench);
    try {
      tunnel.run();
    } finally {
      Launcher.delete(tunnel.launcher.temporaryFiles());
    }
  }

  private void run() throws IOException {
    long rows = writeInput();
    String size = String.format(Locale.ROOT, ", %,d MB of CSV", Files.size(input) / 1_000_000);
    DATA.create(bench.emulator(), "by_tunnel");
    DATA.create(bench.emulator(), "by_loop");
    List<String> upload = List.of("upload", input.toString(), "by_tunnel", "-ow", "true");
    compare("upload", size, rows, upload, List.of("upload", input.toString(), "by_loop"));

    // Each side downloads what the other uploaded, which checks both uploads.
    Path byTunnel = input.resolveSibling("by-tunnel.csv");
    Path byLoop = input.resolveSibling("by-loop.csv");
    List<String> download = List.of("download", "by_loop", byTunnel.toString());
    // The emulator unpacks a table when it is first read.
    tunnel(List.of(), List.of("download", "by_tunnel", byTunnel.toString()));
    tunnel(List.of(), download);
    compare("download", size, rows, download, List.of("download", "by_tunnel", byLoop.toString()));
    Bench.requireSame(
        "tunnel download",
        checksum(input, TunnelCase::trimDecimals),
        checksum(byTunnel, line -> line));
    Bench.requireSame("The loop", checksum(input, line -> line), checksum(byLoop, line -> line));
    bench.emulator().sql("DROP TABLE by_tunnel; DROP TABLE by_loop");
  }

  private void compare(
      String verb, String size, long rows, List<String> tunnel, List<String> loop) {
    bench.compare(
        "`tunnel " + verb + "`" + size,
        rows,
        () -> cpuNanos,
        List.of(
            Side.connector(() -> tunnel(List.of(), tunnel)),
            new Side(LOOP, TARGET, () -> loop(loop))));
    if (bench.profiles()) {
      Path file = bench.profile("tunnel-" + verb);
      tunnel(List.of("-XX:StartFlightRecording=settings=profile,filename=" + file), tunnel);
    }
  }

  private long writeInput() throws IOException {
    long rows = 0;
    Iterator<? extends List<?>> items = DATA.rows(2 * bench.scale()).iterator();
    try (Writer out = Files.newBufferedWriter(input)) {
      for (long left = Math.round(1e9 * bench.scale()); left > 0; rows++) {
        String line =
            items.next().stream().map(String::valueOf).collect(Collectors.joining("|", "", "\n"));
        out.write(line);
        left -= line.length();
      }
    }
    return rows;
  }

  private void tunnel(List<String> jvmFlags, List<String> arguments) {
    List<String> command = new ArrayList<>(jvmFlags);
    command.addAll(List.of("-jar", Engine.built("target/dist/maxcompute-tunnel.jar").toString()));
    command.addAll(arguments);
    command.addAll(
        List.of("-fd", "|", "-sd", launcher.temporaryFiles().resolve("history").toString()));
    time(command);
  }

  private void loop(List<String> arguments) {
    String classPath = Launcher.classPath(List.of(Drivers.suiteJar(), Bench.sdkJars()));
    List<String> command =
        new ArrayList<>(List.of("-cp", classPath, "io.maxcompute.connector.it.baseline.CsvLoop"));
    command.addAll(arguments);
    time(command);
  }

  private void time(List<String> javaArguments) {
    ProcessBuilder builder = launcher.java(javaArguments);
    builder.command().addAll(0, List.of("bash", "-c", TIMED, "timed"));
    try {
      Process process = builder.start();
      String times = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IOException(javaArguments + " failed. See " + launcher.log());
      }
      cpuNanos +=
          Math.round(
              Stream.of(times.strip().split(" ")).mapToDouble(Double::parseDouble).sum() * 1e9);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same for any order of lines. */
  private static String checksum(Path file, UnaryOperator<String> respell) throws IOException {
    try (Stream<String> lines = Files.lines(file)) {
      LongSummaryStatistics hashes =
          lines.map(respell).mapToLong(String::hashCode).summaryStatistics();
      return hashes.getCount() + " lines, checksum " + hashes.getSum();
    }
  }

  /** A download prints the four DECIMAL columns without the zeros at their end. */
  private static String trimDecimals(String line) {
    String[] fields = line.split("\\|", -1);
    for (int i = 4; i < 8; i++) {
      fields[i] = new BigDecimal(fields[i]).stripTrailingZeros().toPlainString();
    }
    return String.join("|", fields);
  }
}
