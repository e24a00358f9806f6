package dev.lethe.cli.importing;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A column, or one key of a JSON column.
 *
 * @param key null for the whole column
 */
record Field(String column, @Nullable String key) implements Serializable {
  /** Reads {@code column} or {@code column.key}. */
  static Field parse(String text) {
    int dot = text.indexOf('.');
    return dot < 0
        ? new Field(text, null)
        : new Field(text.substring(0, dot), text.substring(dot + 1));
  }
}
