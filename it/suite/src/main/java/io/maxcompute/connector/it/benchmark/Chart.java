package io.maxcompute.connector.it.benchmark;

import java.util.List;

/** Draws one bar for each baseline, as SVG. */
final class Chart {
  record Bar(String title, String baseline, double ratio, double target) {}

  private static final int WIDTH = 1000;
  private static final int LEFT = 520;
  private static final int PLOT = 410;
  private static final int TOP = 64;
  private static final int ROW = 26;

  private Chart() {}

  static String svg(List<Bar> bars) {
    double most = bars.stream().mapToDouble(bar -> Math.max(bar.ratio, bar.target)).max().orElse(1);
    double unit = PLOT / Math.max(1, most);
    int bottom = TOP + ROW * bars.size();
    StringBuilder svg =
        new StringBuilder(
            Report.format(
                """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" font-family="sans-serif" font-size="13">
                <rect width="%1$d" height="%2$d" fill="white"/>
                <text x="16" y="26" font-size="16" font-weight="bold">The connector's speed as a multiple of each baseline's</text>
                <text x="16" y="46" fill="#555">Median wall time. A black mark is the target; an orange bar misses it.</text>
                <path d="M%3$.1f %4$dV%5$d" stroke="#999" stroke-dasharray="3"/>
                <text x="%3$.1f" y="%6$d" fill="#555" text-anchor="middle">same speed</text>
                """,
                WIDTH, bottom + 28, LEFT + unit, TOP - 4, bottom, bottom + 16));
    for (int i = 0; i < bars.size(); i++) {
      Bar bar = bars.get(i);
      int top = TOP + ROW * i;
      svg.append(
          Report.format(
              """
              <text x="16" y="%1$d">%2$s</text>
              <text x="%3$d" y="%1$d" fill="#555" text-anchor="end">%4$s</text>
              <rect x="%5$d" y="%6$d" width="%7$.1f" height="16" fill="%8$s"/>
              <path d="M%9$.1f %10$dv22" stroke="black" stroke-width="2"/>
              <text x="%11$.1f" y="%1$d" font-weight="bold">%12$.2f×</text>
              """,
              top + 16,
              i > 0 && bars.get(i - 1).title.equals(bar.title) ? "" : bar.title,
              LEFT - 10,
              bar.baseline,
              LEFT,
              top + 3,
              bar.ratio * unit,
              bar.ratio >= bar.target ? "#2b7bba" : "#e08214",
              LEFT + bar.target * unit,
              top,
              LEFT + Math.max(bar.ratio, bar.target) * unit + 6,
              bar.ratio));
    }
    return svg.append("</svg>\n").toString();
  }
}
