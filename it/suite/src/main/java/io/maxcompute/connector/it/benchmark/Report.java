package io.maxcompute.connector.it.benchmark;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The results of a run, as Markdown. */
final class Report {
  private final StringBuilder limited = new StringBuilder();
  private final StringBuilder speeds = new StringBuilder();
  private final StringBuilder scales = new StringBuilder();
  private final List<Chart.Bar> bars = new ArrayList<>();

  /** The first side is the connector. {@code rows} is 0 where none move. */
  void add(String title, long rows, List<Side> sides) {
    Side connector = sides.get(0);
    for (Side side : sides) {
      double ratio = side.wall.median() / connector.wall.median();
      boolean first = side == connector;
      String target = times(side.target) + (ratio >= side.target ? "" : ", **missed**");
      speeds.append(
          row(
              first ? title : "",
              side.label,
              side.wall.count(),
              side.wall,
              side.cpu,
              rows == 0 ? "" : format("%.2f", rows / side.wall.median() / 1e6),
              first ? "" : format("**%.2f×**", ratio),
              side.target == 0 ? "" : target));
      if (side.target > 0) {
        bars.add(new Chart.Bar(title.replace("`", ""), side.label, ratio, side.target));
      }
    }
  }

  void addScale(String label, long rows, Side side, long peakBytes) {
    scales.append(
        row(label, format("%,d", rows), side.wall.count(), side.wall, side.cpu, peakBytes >> 20));
  }

  /** A case whose target is a count or a time, and not a ratio. */
  void addLimited(String title, double seconds, String measured, String target, boolean met) {
    String line =
        row(title, format("%.1f", seconds), measured, target + (met ? "" : ", **missed**"));
    System.err.print(line);
    limited.append(line);
  }

  List<Chart.Bar> bars() {
    return bars;
  }

  String markdown(String setting) {
    StringBuilder page = new StringBuilder(setting + "\n");
    if (!limited.isEmpty()) {
      page.append("\nWith the service's limits on, 30 ms of latency and 10 MB/s a request:\n\n")
          .append("| Job, with default options | Wall s | Measured | Target |\n|---|--:|---|---|\n")
          .append(limited);
    }
    if (!speeds.isEmpty()) {
      page.append(
              "\n![The connector's speed as a multiple of each baseline's](performance.svg)\n\n")
          .append(
              "| Case | Side | Runs | Wall s, median (range) | Client CPU s | M rows/s | Connector's speed | Target |\n")
          .append("|---|---|--:|--:|--:|--:|--:|---|\n")
          .append(speeds);
    }
    if (!scales.isEmpty()) {
      page.append(
              format(
                  "\nA Spark copy from table to table, with the JVM capped at %d MB of heap and %d MB of direct memory:\n\n",
                  ScaleCase.HEAP_MB, ScaleCase.DIRECT_MB))
          .append(
              "| Table | Rows | Runs | Wall s | Client CPU s | Most live heap above idle, MB (target 128) |\n")
          .append("|---|--:|--:|--:|--:|--:|\n")
          .append(scales);
    }
    return page.toString();
  }

  static String times(double factor) {
    return BigDecimal.valueOf(factor).stripTrailingZeros().toPlainString() + "×";
  }

  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  private static String row(Object... cells) {
    StringBuilder row = new StringBuilder("|");
    for (Object cell : cells) {
      row.append(' ').append(cell).append(" |");
    }
    return row.append('\n').toString();
  }
}
