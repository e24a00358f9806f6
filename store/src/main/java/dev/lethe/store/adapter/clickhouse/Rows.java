package dev.lethe.store.adapter.clickhouse;

import dev.lethe.store.adapter.Chunks;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The rows of a table that are known by some UUIDs. The server keeps a deletion's text, which is
 * why nothing else may name them.
 *
 * @param condition SQL in which {@code %1$s} stands for a list of the UUIDs, and {@code %2$s} for
 *     the same as 128-bit numbers
 */
record Rows(String table, String condition, Set<UUID> ids) {
  static Rows by(String table, String column, Set<UUID> ids) {
    return new Rows(table, column + (column.endsWith("_uint") ? " IN (%2$s)" : " IN (%1$s)"), ids);
  }

  /** Returns conditions that together select the rows, each short enough for one statement. */
  List<String> conditions() {
    return Chunks.of(ids).stream()
        .map(
            chunk ->
                condition.formatted(
                    list(chunk, "toUUID('%s')"), list(chunk, "toUInt128(toUUID('%s'))")))
        .toList();
  }

  private static String list(List<UUID> ids, String literal) {
    return ids.stream().map(literal::formatted).collect(Collectors.joining(","));
  }
}
