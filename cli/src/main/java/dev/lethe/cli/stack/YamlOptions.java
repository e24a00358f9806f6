package dev.lethe.cli.stack;

import dev.lethe.core.LetheException;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.adapter.Stores;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.YamlParserUtils;
import org.apache.flink.util.ExceptionUtils;

/** Reads options from a file in the format of Flink's {@code config.yaml}. */
public final class YamlOptions {
  private static final String PREFIX = "lethe.";

  private YamlOptions() {}

  public static Map<String, String> read(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new LetheException(
          file + (Files.isDirectory(file) ? " is a folder; give a YAML file" : ": no such file"));
    }
    Map<String, String> options = new HashMap<>();
    flatten("", load(file), options);
    Set<String> known = LetheOptions.keys();
    options.keySet().forEach(key -> refuseStray(key, known));
    return options;
  }

  private static Map<String, Object> load(Path file) {
    try {
      return YamlParserUtils.loadYamlFile(file.toFile());
    } catch (Exception e) {
      // The parser's message has the line and the column, and none of the file's text.
      String why =
          ExceptionUtils.findThrowable(e, CharacterCodingException.class).isPresent()
              ? "save it as UTF-8"
              : String.valueOf(e.getMessage()).strip().replaceAll("\\s+(in reader,\\s+)?", " ");
      throw new LetheException(file + " is not a YAML map of options: " + why, e);
    }
  }

  private static void flatten(String prefix, Map<?, ?> nested, Map<String, String> flat) {
    nested.forEach(
        (key, value) -> {
          if (value instanceof Map<?, ?> inner) {
            flatten(prefix + key + ".", inner, flat);
          } else if (value != null) {
            String text =
                value instanceof List ? YamlParserUtils.toYAMLString(value) : value.toString();
            if (flat.put(prefix + key, text) != null) {
              throw new LetheException("the option " + prefix + key + " is set twice");
            }
          }
        });
  }

  /**
   * Any key but {@code lethe.*} passes for one of Flink's. So a slip of the indentation would
   * silently leave a store unregistered, or a path unprotected.
   */
  private static void refuseStray(String key, Set<String> known) {
    if (key.startsWith(PREFIX)) {
      return;
    }
    String lower = key.toLowerCase(Locale.ROOT);
    String meant = lower.startsWith(PREFIX) ? lower : PREFIX + lower;
    if (meant.equals(lower)
        || known.contains(meant)
        || Stream.of(Stores.PREFIX, LetheOptions.KAFKA_PREFIX, LetheOptions.JDBC_PREFIX)
            .anyMatch(meant::startsWith)) {
      throw new LetheException("unknown option " + key + "; did you mean " + meant + "?");
    }
  }
}
