package dev.lethe.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;

/** Generates the table of options. */
class LetheOptionsTest {
  private static final Path PAGE = Path.of("../docs/configuration.md");
  private static final Pattern TABLE =
      Pattern.compile("(?s)(?<=<!-- generated from LetheOptions.java -->\n).*(?=<!-- end -->)");

  @Test
  void theReferencePage_isWhatTheOptionsGenerate() throws IOException {
    Matcher table = TABLE.matcher(Files.readString(PAGE));
    assertThat(table.find()).isTrue();
    if (Boolean.getBoolean("lethe.generate")) {
      Files.writeString(PAGE, table.replaceFirst(Matcher.quoteReplacement(table())));
    }

    assertThat(Files.readString(PAGE).contains("-->\n" + table() + "<!--"))
        .withFailMessage(
            "docs/configuration.md is out of date. Run: mvn -Dquick -pl jobs -am test"
                + " -Dtest=LetheOptionsTest -Dlethe.generate=true")
        .isTrue();
  }

  @Test
  void everyOption_isDescribed() {
    assertThat(LetheOptions.all())
        .allSatisfy(option -> assertThat(means(option)).as(option.key()).isNotBlank());
  }

  private static String table() {
    return LetheOptions.all().stream()
        .sorted(Comparator.comparing(ConfigOption::key))
        .map(o -> "| `%s` | %s | %s |\n".formatted(o.key(), written(o.defaultValue()), means(o)))
        .collect(Collectors.joining("", "\n| Key | Default | Means |\n|---|---|---|\n", "\n"));
  }

  private static String means(ConfigOption<?> option) {
    return new HtmlFormatter().format(option.description());
  }

  private static String written(Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(LetheOptionsTest::written).collect(Collectors.joining(", "));
    } else if (value instanceof Duration duration) {
      return written(TimeUtils.formatWithHighestUnit(duration));
    } else if (value instanceof Enum<?> constant) {
      return written(constant.name().toLowerCase(Locale.ROOT));
    }
    return value == null ? "–" : "`" + value + "`";
  }
}
