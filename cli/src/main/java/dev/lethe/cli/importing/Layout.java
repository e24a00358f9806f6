package dev.lethe.cli.importing;

import dev.lethe.core.LetheException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The tables that known programs create. */
public enum Layout {
  /** mem0's pgvector store. */
  MEM0,
  /** LangChain's PGVector and PGVectorStore, told apart by their columns. */
  LANGCHAIN;

  public static Layout named(String name) {
    return Stream.of(values())
        .filter(layout -> layout.name().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(() -> new LetheException("--layout is mem0 or langchain"));
  }

  /** Returns the table's usual name. */
  public String table() {
    return this == MEM0 ? "mem0" : "langchain_pg_embedding";
  }

  /** Returns where each part of a memory lies in a table with these columns and types. */
  Map<Part, List<String>> fields(Map<String, String> columns) {
    if (this == MEM0) {
      return Map.of(
          Part.ID, List.of("id"),
          Part.SUBJECT, List.of("payload.user_id"),
          Part.TEXT, List.of("payload.data"),
          Part.EMBEDDING, List.of("vector"),
          Part.METADATA, List.of("payload"),
          Part.TIME, List.of("payload.updated_at", "payload.created_at"));
    }
    if (columns.containsKey("cmetadata")) {
      return Map.of(
          // langchain-community's table has uuid where langchain-postgres's has id.
          Part.ID, List.of(columns.containsKey("id") ? "id" : "uuid"),
          Part.SUBJECT, List.of("cmetadata.user_id"),
          Part.TEXT, List.of("document"),
          Part.EMBEDDING, List.of("embedding"),
          Part.METADATA, List.of("cmetadata"));
    }
    // PGVectorStore moves the keys that its user picks out of the JSON, into columns of their own.
    List<String> metadata =
        columns.keySet().stream()
            .filter(column -> !Set.of("langchain_id", "content", "embedding").contains(column))
            .filter(column -> !"tsvector".equals(columns.get(column)))
            .toList();
    return Map.of(
        Part.ID, List.of("langchain_id"),
        Part.SUBJECT,
            List.of(columns.containsKey("user_id") ? "user_id" : "langchain_metadata.user_id"),
        Part.TEXT, List.of("content"),
        Part.EMBEDDING, List.of("embedding"),
        Part.METADATA, metadata);
  }
}
