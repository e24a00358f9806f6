package dev.lethe.store.adapter.neo4j;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.AdapterType;
import dev.lethe.store.adapter.Chunks;
import dev.lethe.store.adapter.Counts;
import dev.lethe.store.adapter.Settings;
import dev.lethe.store.adapter.Target;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Deletes the nodes that are one person's alone, and takes their tag off those that are shared. */
public final class GraphAdapter implements Adapter {
  /** The type {@code neo4j}. */
  public static final class Neo4jType implements AdapterType {
    @Override
    public String name() {
      return "neo4j";
    }

    @Override
    public Adapter open(Settings settings) {
      return new GraphAdapter(new QueryApi(settings), Graph.plain(settings));
    }
  }

  /** The type {@code cognee}. */
  public static final class CogneeType implements AdapterType {
    @Override
    public String name() {
      return "cognee";
    }

    @Override
    public Adapter open(Settings settings) {
      return new GraphAdapter(new QueryApi(settings), Graph.cognee(settings));
    }
  }

  /** A node that has to change, and what that counts for. */
  private record Node(String element, boolean last, Counts counts) {}

  private final QueryApi api;
  private final Graph graph;

  /** Keeps the person's nodes, with {@code shared} and the {@code size} of their deletion. */
  private final String judge;

  private GraphAdapter(QueryApi api, Graph graph) {
    this.api = api;
    this.graph = graph;
    judge =
        """
        WITH n, %s AS owners
        WITH n, any(tag IN owners WHERE tag IN $mine) AS mine,
          any(tag IN owners WHERE NOT tag IN $mine AND tag =~ $anyone) AS shared
        WHERE mine OR (NOT shared AND toStringOrNull(%s) IN $records)
        WITH n, shared, %s AS dependants
        WITH n, shared, dependants, 1 + size(dependants) AS size
        """
            .formatted(graph.owners(), graph.id(), graph.dependants());
  }

  @Override
  public Counts preview(Target target) {
    return find(target, parameters(target)).stream()
        .map(Node::counts)
        .reduce(Counts.NONE, Counts::plus);
  }

  @Override
  public Counts erase(Target target) {
    Map<String, Object> parameters = parameters(target);
    List<String> elements =
        find(target, parameters).stream()
            .sorted(Comparator.comparing(Node::last))
            .map(Node::element)
            .toList();
    // Judged again under the nodes' locks. Otherwise two people who are erased at once would each
    // leave a node to the other.
    String change =
        """
        UNWIND $elements AS element MATCH (n) WHERE elementId(n) = element
        SET n.lethe_lock = true REMOVE n.lethe_lock
        %s
        WITH collect({node: n, shared: shared, dependants: dependants, size: size}) AS judged
        FOREACH (n IN [one IN judged WHERE one.shared | one.node] | %s)
        FOREACH (one IN [one IN judged WHERE NOT one.shared] |
          FOREACH (n IN one.dependants + one.node | DETACH DELETE n))
        WITH judged UNWIND judged AS one RETURN one.shared, one.size
        """
            .formatted(judge, graph.disown());
    Counts changed = Counts.NONE;
    for (List<String> chunk : Chunks.of(elements)) {
      parameters.put("elements", chunk);
      for (JsonNode row : api.rows(change, parameters)) {
        changed = changed.plus(counts(row));
      }
    }
    return changed;
  }

  @Override
  public void health() {
    api.requireNames("MATCH " + graph.node() + " RETURN " + graph.names() + " LIMIT 0");
  }

  @Override
  public boolean separatesTenants() {
    return graph.tenant() != null || graph.tags().hasTenant();
  }

  /** Finds how the person's tags are spelt in this graph. */
  private Map<String, Object> parameters(Target target) {
    health();
    if (graph.id() == null && !target.records().isEmpty()) {
      throw new AdapterException("lineage names nodes by id; set id-property");
    }
    // A tag of plain ASCII can differ from the canonical one only in case.
    String spellings =
        """
        MATCH %s UNWIND %s AS tag WITH DISTINCT tag
        WHERE toLower(tag) IN $lowerCase OR NOT tag =~ '[!-~]*' RETURN tag
        """
            .formatted(graph.node(), graph.owners());
    List<String> mine = new ArrayList<>();
    for (JsonNode row : api.rows(spellings, Map.of("lowerCase", graph.tags().lowerCase(target)))) {
      String tag = row.path(0).asText();
      if (graph.tags().names(target, tag)) {
        mine.add(tag);
      }
    }
    return new HashMap<>(
        Map.of("mine", mine, "anyone", graph.tags().anyone(), "records", target.records()));
  }

  private List<Node> find(Target target, Map<String, Object> parameters) {
    String find =
        "MATCH %s %s RETURN shared, size, elementId(n), %s AS last, toString(%s) AS tenant"
            .formatted(graph.node(), judge, graph.last(), graph.tenant());
    List<Node> nodes = new ArrayList<>();
    for (JsonNode row : api.rows(find, parameters)) {
      if (graph.tenant() == null || target.hasTenant(row.path(4).textValue())) {
        nodes.add(new Node(row.path(2).asText(), row.path(3).asBoolean(), counts(row)));
      }
    }
    return nodes;
  }

  private static Counts counts(JsonNode sharedAndSize) {
    return sharedAndSize.path(0).asBoolean()
        ? Counts.of("tags on shared nodes", 1)
        : Counts.of("nodes", sharedAndSize.path(1).asLong());
  }
}
