package dev.lethe.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws the comparison as two groups of bars. */
final class Chart {
  private static final int LABEL_WIDTH = 230;
  private static final int BAR_WIDTH = 420;
  private static final int ROW_HEIGHT = 26;

  private final StringBuilder svg = new StringBuilder();
  private final Figures figures;
  private int top = 8;

  private Chart(Figures figures) {
    this.figures = figures;
  }

  static String draw(Figures figures) {
    Chart chart = new Chart(figures);
    chart.group(
        "Writes a second",
        "writes_per_s_",
        List.of(
            Map.entry("copy", "Raw COPY (the limit)"),
            Map.entry("lethe", "Lethe, to anchored"),
            Map.entry("stock_flink", "Stock Flink, no log"),
            Map.entry("tx_per_command", "One transaction each")));
    chart.group(
        "Erasures a second",
        "erasures_per_s_",
        List.of(
            Map.entry("lethe", "Lethe, to anchored"),
            Map.entry("tx_per_command", "One transaction each")));
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="740" height="%d" font-family="sans-serif" font-size="14">
        <rect width="100%%" height="100%%" fill="white"/>
        %s</svg>
        """
        .formatted(chart.top, chart.svg);
  }

  private void group(String title, String prefix, List<Map.Entry<String, String>> bars) {
    svg.append(
        "<text x=\"12\" y=\"%d\" font-weight=\"bold\">%s</text>\n".formatted(top + 18, title));
    double longest =
        bars.stream().mapToDouble(bar -> rate(prefix + bar.getKey())).max().orElseThrow();
    for (Map.Entry<String, String> bar : bars) {
      top += ROW_HEIGHT;
      double rate = rate(prefix + bar.getKey());
      int width = (int) Math.round(BAR_WIDTH * rate / longest);
      String colour = bar.getKey().equals("lethe") ? "#1f6feb" : "#9aa4af";
      svg.append(
          String.format(
              Locale.ROOT,
              """
              <text x="24" y="%d">%s</text><rect x="%d" y="%d" width="%d" height="18" fill="%s"/>\
              <text x="%d" y="%d">%,.0f</text>
              """,
              top + 18,
              bar.getValue(),
              LABEL_WIDTH,
              top + 4,
              width,
              colour,
              LABEL_WIDTH + width + 6,
              top + 18,
              rate));
    }
    top += ROW_HEIGHT + 12;
  }

  private double rate(String name) {
    return figures
        .get(name)
        .orElseThrow(() -> new IllegalStateException("the chart needs " + name));
  }
}
