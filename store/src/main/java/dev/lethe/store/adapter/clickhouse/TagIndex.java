package dev.lethe.store.adapter.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.store.adapter.Chunks;
import dev.lethe.store.adapter.Target;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The tags of one kind of record, in whichever tables TensorZero keeps them.
 *
 * <p>ClickHouse logs its queries, so no query holds an id. They hold two bytes of its digest, which
 * one id in 65,536 shares, and the answers are sifted here.
 */
record TagIndex(ClickHouse server, List<Source> sources) {
  /**
   * A table read as rows of {@code key} and {@code value}.
   *
   * @param owner the column of the record that has the tag
   */
  record Source(String table, String owner, String join) {
    static Source listedIn(String table, String owner) {
      return new Source(table, owner, "");
    }

    static Source mapIn(String table, String owner) {
      return new Source(table, owner, "ARRAY JOIN tags.keys AS key, tags.values AS value");
    }
  }

  private static final String BUCKET = "substring(hex(SHA256(lower(value))), 1, 4)";

  /** Returns the owners whose tag {@code key} is one of the person's ids. */
  Set<UUID> find(String key, Target target) {
    Set<UUID> found = new HashSet<>();
    sources.forEach(source -> found.addAll(find(source, key, target)));
    return found;
  }

  private Set<UUID> find(Source source, String key, Target target) {
    Set<String> buckets = new HashSet<>();
    target.ids().forEach(id -> buckets.add(bucket(id)));
    // A value of plain ASCII can differ from the canonical one only in case.
    for (List<String> row :
        select(source, "DISTINCT value, " + BUCKET, key, "match(value, '[^!-~]')")) {
      if (target.hasId(row.get(0))) {
        buckets.add("%04X".formatted(HexFormat.fromHexDigits(row.get(1))));
      }
    }
    Set<UUID> found = new HashSet<>();
    for (List<String> chunk : Chunks.of(buckets)) {
      String inBuckets = BUCKET + " IN ('" + String.join("','", chunk) + "')";
      for (List<String> row : select(source, "value, " + source.owner(), key, inBuckets)) {
        if (target.hasId(row.get(0))) {
          found.add(UUID.fromString(row.get(1)));
        }
      }
    }
    return found;
  }

  /** Returns those owners whose tag {@code key}, or lack of it, is the person's tenant. */
  Set<UUID> inTenant(Set<UUID> owners, String key, Target target) {
    Map<UUID, String> tenants = new HashMap<>();
    for (Source source : sources) {
      for (String condition : Rows.by(source.table(), source.owner(), owners).conditions()) {
        select(source, "value, " + source.owner(), key, condition)
            .forEach(row -> tenants.put(UUID.fromString(row.get(1)), row.get(0)));
      }
    }
    return owners.stream()
        .filter(id -> target.hasTenant(tenants.get(id)))
        .collect(Collectors.toSet());
  }

  private List<List<String>> select(Source source, String columns, String key, String condition) {
    return server.rows(
        source.table(),
        "SELECT %s FROM %s %s WHERE key = '%s' AND %s"
            .formatted(columns, source.table(), source.join(), key, condition));
  }

  private static String bucket(String id) {
    byte[] digest = Primitives.sha256(id.toLowerCase(Locale.ROOT).getBytes(UTF_8));
    return HexFormat.of().withUpperCase().formatHex(digest, 0, 2);
  }
}
