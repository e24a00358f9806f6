package dev.lethe.store.adapter.neo4j;

import dev.lethe.store.adapter.Settings;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a graph says whose a node is, as pieces of Cypher about the node {@code n}. The parameter
 * {@code $mine} holds the person's tags.
 *
 * @param node the pattern of the nodes to look at
 * @param names a list of the properties that must be known to the database
 * @param owners the list of a node's tags
 * @param id the id that lineage records, or null if the graph has none
 * @param tenant its tenant, or null if the graph has none or has it in the tags
 * @param dependants the list of nodes without tags that go with it
 * @param disown the clauses that take the person off a node that stays
 * @param last whether it must go after the others, since they are found by it
 */
record Graph(
    Tags tags,
    String node,
    String names,
    String owners,
    @Nullable String id,
    @Nullable String tenant,
    String dependants,
    String disown,
    String last) {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_ .-]*");

  /** Nodes with a property that holds one id or a list of them. */
  static Graph plain(Settings settings) {
    String subject = property(settings.required("subject-property", NAME));
    String id = settings.optional("id-property", NAME).map(Graph::property).orElse(null);
    String tenant = settings.optional("tenant-property", NAME).map(Graph::property).orElse(null);
    return new Graph(
        new Tags(Tags.SUBJECT),
        settings.optional("label", NAME).map(label -> "(n:`" + label + "`)").orElse("(n)"),
        Stream.of(subject, id, tenant).filter(Objects::nonNull).toList().toString(),
        "[tag IN [] + coalesce(%s, []) | toString(tag)]".formatted(subject),
        id,
        tenant,
        "[]",
        "SET %1$s = [tag IN %1$s WHERE NOT toString(tag) IN $mine]".formatted(subject),
        "false");
  }

  /**
   * Cognee's graph. A node's sets are in a property, in edges to NodeSet nodes, or in both, and
   * older versions put no summary in a set.
   */
  static Graph cognee(Settings settings) {
    return new Graph(
        Tags.of(settings, "node-set"),
        "(n:__Node__)",
        "[]",
        """
        (coalesce(n.belongs_to_set, []) + [(n)-[:belongs_to_set]->(s:NodeSet) | s.name]
          + CASE WHEN n:NodeSet THEN [n.name] ELSE [] END)""",
        "n.id",
        null,
        """
        [(d:TextSummary)-[:made_from]->(n)
          WHERE coalesce(d.belongs_to_set, []) = [] AND NOT (d)-[:belongs_to_set]->() | d]""",
        """
        SET n.belongs_to_set = [tag IN n.belongs_to_set WHERE NOT tag IN $mine],
          n.source_node_set = CASE
            WHEN none(tag IN $mine WHERE n.source_node_set CONTAINS tag) THEN n.source_node_set END
        FOREACH (edge IN [(n)-[r:belongs_to_set]->(s:NodeSet) WHERE s.name IN $mine | r] |
          DELETE edge)""",
        "n:NodeSet");
  }

  private static String property(String name) {
    return "n.`" + name + "`";
  }
}
