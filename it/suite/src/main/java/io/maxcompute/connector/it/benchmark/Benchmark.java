package io.maxcompute.connector.it.benchmark;

import com.sun.management.OperatingSystemMXBean;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Arguments;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Runs each case beside its baselines, and writes a table and a chart. */
public final class Benchmark {
  private static final String USAGE =
      """
      Usage: it/benchmark [CASE...] [options]
      Cases: spark-read spark-write record-read record-write capped-read capped-write
             storage-read point-query planning limits upsert flink-read flink-write
             flink-streams decode scale tunnel (all)
        --scale F      the size of the data, as a TPC-H scale factor (1)
        --runs N       timed runs of each side (1 to 7, by their length)
        --spark LINE   3.5 or 4 (4)
        --profile      also records the connector's side to target/benchmark/CASE.jfr
        --publish      puts the results into docs/performance.md""";
  private static final String START = "<!-- it/benchmark --publish writes from here -->\n";
  private static final String END = "<!-- to here -->";

  private enum Case {
    SPARK_READ,
    SPARK_WRITE,
    RECORD_READ,
    RECORD_WRITE,
    CAPPED_READ,
    CAPPED_WRITE,
    STORAGE_READ,
    POINT_QUERY,
    PLANNING,
    LIMITS,
    UPSERT,
    FLINK_READ,
    FLINK_WRITE,
    FLINK_STREAMS,
    DECODE,
    SCALE,
    TUNNEL;

    static Case named(String name) {
      return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }
  }

  private Benchmark() {}

  public static void main(String[] args) throws IOException {
    Arguments arguments = new Arguments(USAGE, args);
    double scale = arguments.value("--scale", Double::valueOf, 1.0);
    int runs = arguments.value("--runs", Integer::valueOf, 0);
    Engine spark =
        arguments.value("--spark", line -> Engine.named("spark-" + line), Engine.SPARK_4);
    boolean profiles = arguments.flag("--profile");
    boolean publishes = arguments.flag("--publish");
    List<Case> named = arguments.rest(Case::named);
    arguments.require(scale >= 0.001 && runs >= 0, "The scale starts at 0.001, and the runs at 1.");
    arguments.require(!publishes || named.isEmpty(), "--publish needs a run of all cases.");

    Files.createDirectories(Bench.OUTPUT);
    Report report = new Report();
    try (Emulator emulator = Emulator.start("127.0.0.1", 0, Runtime.getRuntime().maxMemory() / 4)) {
      emulator.limits().noRateLimits();
      run(
          new Bench(emulator, spark, scale, runs, profiles, report),
          named.isEmpty() ? EnumSet.allOf(Case.class) : EnumSet.copyOf(named));
    } finally {
      // Also after a failure, so that the cases before it are not lost.
      write(report, setting(args, spark));
    }
    if (publishes) {
      publish();
    }
  }

  private static void run(Bench bench, Set<Case> cases) throws IOException {
    if (cases.stream().anyMatch(EnumSet.range(Case.SPARK_READ, Case.PLANNING)::contains)) {
      try (SparkCases spark = new SparkCases(bench)) {
        for (Case each : cases) {
          switch (each) {
            case SPARK_READ -> spark.read();
            case SPARK_WRITE -> spark.write();
            case RECORD_READ -> spark.recordRead();
            case RECORD_WRITE -> spark.recordWrite();
            case CAPPED_READ -> spark.cappedRead();
            case CAPPED_WRITE -> spark.cappedWrite();
            case STORAGE_READ -> spark.storageRead();
            case POINT_QUERY -> spark.pointQuery();
            case PLANNING -> spark.planning();
            default -> {}
          }
        }
      }
    }
    if (cases.contains(Case.LIMITS)) {
      LimitCases.run(bench);
    }
    if (cases.contains(Case.UPSERT)) {
      UpsertCase.run(bench);
    }
    if (cases.contains(Case.FLINK_READ) || cases.contains(Case.FLINK_WRITE)) {
      try (FlinkCases flink = new FlinkCases(bench)) {
        if (cases.contains(Case.FLINK_READ)) {
          flink.read();
        }
        if (cases.contains(Case.FLINK_WRITE)) {
          flink.write();
        }
      }
    }
    if (cases.contains(Case.FLINK_STREAMS)) {
      FlinkStreamCases.run(bench);
    }
    if (cases.contains(Case.DECODE)) {
      DirectCases.decode(bench);
    }
    if (cases.contains(Case.SCALE)) {
      ScaleCase.run(bench);
    }
    if (cases.contains(Case.TUNNEL)) {
      bench.emulator().reset();
      bench.emulator().limits().noRateLimits();
      TunnelCase.run(bench);
    }
  }

  private static String setting(String[] args, Engine spark) throws IOException {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    Path cpus = Path.of("/proc/cpuinfo");
    String cpu =
        (Files.exists(cpus) ? Files.readAllLines(cpus) : List.<String>of())
            .stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(system.getArch());
    return Report.format(
        "`%s` on %d cores (%s), %d GB of memory, %s, JDK %s, %s and %s.",
        ("it/benchmark " + String.join(" ", args)).strip(),
        system.getAvailableProcessors(),
        cpu,
        Math.round(system.getTotalMemorySize() / (double) (1 << 30)),
        system.getName(),
        System.getProperty("java.version"),
        spark.toString().replace("spark-", "Spark "),
        "Flink 2");
  }

  private static void write(Report report, String setting) throws IOException {
    String markdown = report.markdown(setting);
    Files.writeString(Bench.OUTPUT.resolve("results.md"), markdown);
    Files.writeString(Bench.OUTPUT.resolve("performance.svg"), Chart.svg(report.bars()));
    new PrintStream(System.out, true, StandardCharsets.UTF_8).println("\n" + markdown);
    System.out.println("The table and the chart are in " + Bench.OUTPUT + ".");
  }

  private static void publish() throws IOException {
    Path page = Engine.root().resolve("docs/performance.md");
    String text = Files.readString(page);
    if (!text.contains(START) || !text.contains(END)) {
      throw new IOException(page + " has lost the comments that mark the place of the results.");
    }
    Files.writeString(
        page,
        text.substring(0, text.indexOf(START) + START.length())
            + Files.readString(Bench.OUTPUT.resolve("results.md"))
            + "\n"
            + text.substring(text.indexOf(END)));
    Files.copy(
        Bench.OUTPUT.resolve("performance.svg"),
        page.resolveSibling("performance.svg"),
        StandardCopyOption.REPLACE_EXISTING);
  }
}
