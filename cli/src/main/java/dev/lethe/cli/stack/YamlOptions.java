package dev.lethe.cli.stack;

import dev.lethe.core.LetheException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.YamlParserUtils;

/** Reads options from a file in the format of Flink's {@code config.yaml}. */
public final class YamlOptions {
  private YamlOptions() {}

  public static Map<String, String> read(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new LetheException(file + ": no such file");
    }
    Map<String, String> options = new HashMap<>();
    try {
      flatten("", YamlParserUtils.loadYamlFile(file.toFile()), options);
    } catch (Exception e) {
      throw new LetheException(file + " is not a YAML map of options: " + e.getMessage(), e);
    }
    return options;
  }

  private static void flatten(String prefix, Map<?, ?> nested, Map<String, String> flat) {
    nested.forEach(
        (key, value) -> {
          if (value instanceof Map<?, ?> inner) {
            flatten(prefix + key + ".", inner, flat);
          } else if (value != null) {
            flat.put(
                prefix + key,
                value instanceof List ? YamlParserUtils.toYAMLString(value) : value.toString());
          }
        });
  }
}
